import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit


def test_the_command_serves_on_loopback_until_ctrl_c(catalogue):
    command = [sys.executable, "-m", "ggmcat", "serve", "--no-open", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        try:
            address = urlsplit(server.stdout.readline().decode())
            assert address.hostname == "127.0.0.1"
            with socket.create_connection((address.hostname, address.port)) as stalled:
                stalled.sendall(b"GET / HT")
                connection = HTTPConnection(address.netloc, timeout=60)
                connection.request("GET", "/graph?g=" + "a" * 1_000_000)
                assert b"1,000,000 characters" in connection.getresponse().read()
                connection.request("GET", "/")
                assert b"288,266 graphs" in connection.getresponse().read()
            server.send_signal(signal.SIGINT)
            assert server.wait(30) == 130 and b"Traceback" not in server.stderr.read()
        finally:
            server.kill()


def test_a_port_that_cannot_be_used_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: Address already in use" in run("serve", "--port", port).stderr
    assert "--port" in run("serve", "--port", 70_000).stderr
