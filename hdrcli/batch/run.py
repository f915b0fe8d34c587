"""Running a batch's jobs, and handing back their results as they finish."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import islice, takewhile
from queue import SimpleQueue

from hdrcli.batch.gate import Gate, Stopped
from hdrcli.batch.job import Job, Result
from hdrcli.batch.work import Treatment, run_job

# The pixels in flight: ordinary photos keep every thread busy, while huge ones take turns.
PIXELS_PER_THREAD = 32_000_000
LEAST_PIXEL_BUDGET = 128_000_000

Results = Generator[tuple[Job, Result], None, None]


def gate_for(threads: int) -> Gate:
    return Gate(max(LEAST_PIXEL_BUDGET, threads * PIXELS_PER_THREAD))


def as_finished(
    jobs: Iterable[Job], submit: Callable[[Job], Future[Result]], window: int
) -> Iterator[tuple[Job, Future[Result]]]:
    """Keeps at most `window` jobs submitted, so that memory does not grow with the batch."""
    waiting = iter(jobs)
    submitted: dict[Future[Result], Job] = {}
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    while True:
        for job in islice(waiting, window - len(submitted)):
            submitted[future := submit(job)] = job
            future.add_done_callback(finished.put)
        if not submitted:
            return
        future = finished.get()
        yield submitted.pop(future), future


def run_on_threads(
    jobs: Sequence[Job], treatment: Treatment, cores: int, prepared: Iterable[Job] | None = None
) -> Results:
    """Codecs and kernel release the GIL, so each thread takes a photo through all its stages.

    `prepared` yields the same jobs as they become ready, if they need more than the plan gave them.
    """
    threads = min(cores, len(jobs))
    settings = replace(treatment.settings, threads=cores // threads)
    treatment = replace(treatment, settings=settings, video_threads=cores)
    gate, executor = gate_for(threads), ThreadPoolExecutor(threads)
    waiting = takewhile(lambda _: not gate.closed, prepared or jobs)

    def submit(job: Job) -> Future[Result]:
        return executor.submit(run_job, job, treatment, gate)

    try:
        for job, future in as_finished(waiting, submit, window=2 * threads):
            with suppress(Stopped):
                result = future.result()
                if result.ends_batch:
                    gate.close()
                yield job, result
    finally:
        gate.close()
        executor.shutdown(wait=False, cancel_futures=True)
