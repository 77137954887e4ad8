import signal
import threading

import pytest

from ggmcat.io.files import interruptibly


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
