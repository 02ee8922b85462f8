"""The parallel map keeps the order, holds few tasks at a time, and starts processes only for a large job."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

from mirror_gui import workers as workers_module
from mirror_gui.progress import Monitor
from mirror_gui.workers import BATCH_BYTES, BATCHES_IN_HAND, Workers, parallel_map


def with_process(number):
    return number, os.getpid()


def test_a_small_job_stays_in_this_process():
    answers = parallel_map(with_process, range(50), lambda _: 1000, Monitor())
    assert list(answers) == [(number, os.getpid()) for number in range(50)]


def test_a_large_job_goes_to_other_processes_and_keeps_its_order():
    answers = list(parallel_map(with_process, range(25), lambda _: BATCH_BYTES // 2, Monitor()))
    assert [number for number, _ in answers] == list(range(25))
    assert os.getpid() not in {process for _, process in answers}


def test_small_tasks_do_not_wait_for_workers_that_are_starting(monkeypatch):
    may_start = threading.Event()
    slow = ThreadPoolExecutor(1, initializer=may_start.wait, initargs=[20])
    monkeypatch.setattr(workers_module, "_start_processes", lambda _: slow)
    here = threading.current_thread()

    def is_here(_):
        return threading.current_thread() is here

    with Workers() as workers:
        large, small = workers.submit(is_here, None, BATCH_BYTES), workers.submit(is_here, None, 1000)
        assert small.done() and not large.done()
        may_start.set()
        assert (small.result(), large.result()) == (True, False)
        assert not workers.submit(is_here, None, 1000).result()


def test_tasks_are_taken_only_a_few_batches_ahead():
    tasks = count()
    answers = parallel_map(str, tasks, lambda _: 1, Monitor(), batch_bytes=10)
    assert list(islice(answers, 3)) == ["0", "1", "2"]
    assert next(tasks) == 10 * BATCHES_IN_HAND
