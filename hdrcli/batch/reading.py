"""Reading a job's photo: when its turn comes or, for a lone photo, while the program is still loading."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from hdrcli.batch.job import Job
from hdrcli.files.photo import Photo
from hdrcli.files.read import read_photo
from hdrcli.video.containers import refuse_video


def photo_of(job: Job, max_pixels: int, reserve: Callable[[int], object] | None = None) -> Photo:
    if job.photo:
        return job.photo.result()
    refuse_video(job.source)
    return read_photo(job.source, max_pixels, reserve)


def with_head_start(job: Job, max_pixels: int) -> Job:
    """Begins to decode on another core. A pipe is left unread, as a bad option may yet end the run."""
    if job.is_video or not (isinstance(job.source, Path) and job.source.is_file()):
        return job
    return replace(job, photo=ThreadPoolExecutor(1).submit(photo_of, job, max_pixels))
