"""The GIL, Ctrl-C, threads and fork()."""

import contextlib
import os
import signal
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import shardblast


@contextlib.contextmanager
def expect_ctrl_c(wait):
    """Presses it from a thread, which can do so only if the GIL is free."""

    def press():
        wait()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    # A test runner in the background has been told to ignore it.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    thread = threading.Thread(target=press)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        yield
    thread.join()
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_ends_a_search(database, queries):
    searcher = shardblast.Searcher(database, "prot", device="cpu", num_threads=1, batch_letters=20_000)
    expected = searcher.blastp(queries)
    much_work = queries.read_text() * 2_000
    start = time.process_time()
    with expect_ctrl_c(lambda: time.sleep(0.5)):
        searcher.blastp(much_work, sensitivity="exhaustive")
    assert searcher.blastp(queries) == expected
    assert time.process_time() - start < 5


def test_ctrl_c_ends_makedb(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with contextlib.ExitStack() as writers:

        def feed():
            file = writers.enter_context(pipe.open("w"))
            file.write(">s\nMKVLAAGIVGLLLAQW\n" * 100_000)  # more than a pipe holds, so makedb is at work

        with expect_ctrl_c(feed):
            shardblast.makedb(pipe, "prot", tmp_path / "db")
        with contextlib.suppress(BrokenPipeError):
            writers.close()
    assert list(tmp_path.iterdir()) == [pipe]


def test_threads_share_a_searcher(searcher, queries):
    limits = [1, 2, 3, 4]
    expected = [searcher.blastp(queries, max_target_seqs=limit) for limit in limits]
    with ThreadPoolExecutor(len(limits)) as threads:
        assert (
            list(threads.map(lambda limit: searcher.blastp(queries, max_target_seqs=limit), limits))
            == expected
        )


def test_a_forked_child_is_refused_and_does_not_hang(searcher):
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child == 0:
        try:
            searcher.blastp("MKVLAAG")
        except shardblast.Error as error:
            os._exit(0 if "fork" in str(error) else 1)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
