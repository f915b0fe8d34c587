"""Reading a job's photo: when its turn comes or, for a lone photo, while the program is still loading."""

from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

from hdrcli.batch.job import Job
from hdrcli.cores import limited_to
from hdrcli.files.photo import Photo
from hdrcli.files.read import decode_photo, read_file
from hdrcli.files.reduction import Reduction
from hdrcli.video.containers import refuse_video


class Reader:
    def __init__(self) -> None:
        self._started: dict[Path | bytes, SimpleQueue[tuple[bytes, Photo] | Exception]] = {}
        self._guess: Reduction | None = None

    def start_early(self, job: Job, max_pixels: int, cores: int, guess: Reduction | None = None) -> None:
        """Begins to decode on another core. A pipe is left unread, as a bad option may yet end the run."""

        def read(answer: SimpleQueue) -> None:
            try:
                with limited_to(cores):
                    answer.put(_read(job.source, max_pixels, None, guess))
            except Exception as error:
                answer.put(error)

        if (
            cores > 1
            and not (job.is_video or job.copies)
            and isinstance(job.source, Path)
            and job.source.is_file()
        ):
            self._guess = guess
            # A bare thread, as loading concurrent.futures first would hold the decoding up.
            Thread(target=read, args=[self._started.setdefault(job.source, SimpleQueue())]).start()

    def read(
        self,
        source: Path | bytes,
        max_pixels: int,
        reserve: Callable[[int], object] | None = None,
        reduction: Reduction | None = None,
    ) -> tuple[bytes, Photo]:
        """The file's bytes, and what they hold."""
        if self._started and source in self._started:
            if isinstance(answer := self._started.pop(source).get(), Exception):
                raise answer
            if reduction == self._guess or not answer[1].is_reduced:
                return answer
        return _read(source, max_pixels, reserve, reduction)


def _read(
    source: Path | bytes,
    max_pixels: int,
    reserve: Callable[[int], object] | None,
    reduction: Reduction | None,
) -> tuple[bytes, Photo]:
    refuse_video(source)
    data, suffix = (source, "") if isinstance(source, bytes) else (read_file(source), source.suffix)
    return data, decode_photo(data, suffix, max_pixels, reserve, reduction)
