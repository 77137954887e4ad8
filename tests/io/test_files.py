import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ggmcat.io.files import atomic, interruptibly


def test_ctrl_c_does_not_wait_for_a_reader():
    released, finished = threading.Event(), threading.Event()

    def read():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        released.wait(5)
        finished.set()

    with pytest.raises(KeyboardInterrupt):
        interruptibly(read)
    assert not finished.is_set()
    released.set()


def test_a_file_that_is_written_over_keeps_its_mode_and_one_writer_wins(tmp_path):
    (path := tmp_path / "private.csv").touch(mode=0o600)
    both_are_writing = threading.Barrier(2)

    def write(text):
        with atomic(path) as temporary:
            temporary.write_text(text)
            both_are_writing.wait(5)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, ["first", "second"]))
    assert path.read_text() in ("first", "second") and path.stat().st_mode & 0o777 == 0o600
    assert list(tmp_path.iterdir()) == [path]


def test_the_flag_out_keeps_a_files_mode(run, tmp_path):
    (path := tmp_path / "private.csv").touch(mode=0o600)
    assert run("query", "SELECT 1 AS one", "--out", path).exit_code == 0
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("one\n1\n", 0o600)
