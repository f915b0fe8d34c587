from concurrent.futures import Future, ThreadPoolExecutor, wait

import pytest

from hdrcli.batch.gate import Gate, Stopped
from hdrcli.batch.run import as_finished


def hold(gate, pixel_count):
    with gate.memory() as reserve:
        reserve(pixel_count)


def is_blocked(future):
    return not wait([future], timeout=0.1).done


def test_a_photo_waits_for_room_and_a_huge_one_runs_alone():
    gate = Gate(100)
    with ThreadPoolExecutor() as pool:
        with gate.memory() as reserve:
            reserve(60)
            pool.submit(hold, gate, 40).result(10)
            huge = pool.submit(hold, gate, 500)
            assert is_blocked(huge)
        huge.result(10)


def test_closing_frees_those_who_wait_and_outlasts_a_write():
    gate = Gate(100)
    with ThreadPoolExecutor() as pool:
        with gate.memory() as reserve, gate.writing():
            reserve(100)
            waiting, closing = pool.submit(hold, gate, 1), pool.submit(gate.close)
            assert isinstance(waiting.exception(10), Stopped)
            assert is_blocked(closing)
        closing.result(10)
    with pytest.raises(Stopped), gate.writing():
        pass


def test_jobs_are_submitted_in_a_bounded_window():
    submitted = []

    def submit(job):
        submitted.append(job)
        (future := Future()).set_result(job)
        return future

    ahead = [len(submitted) - future.result() for _, future in as_finished(range(50), submit, window=4)]
    assert len(ahead) == 50
    assert max(ahead) == 4
