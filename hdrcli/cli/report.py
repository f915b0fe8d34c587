"""What a batch prints: data on standard output; progress, warnings and a summary on standard error."""

import json
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any, Self

import click

from hdrcli.batch.job import Job, Result
from hdrcli.batch.plan import Plan
from hdrcli.cli.options import detail, is_verbose, note, print_error, printable, shows_progress, warn
from hdrcli.errors import HdrcliError

_STATUS_WORDS = {"ok": "written", "planned": "planned", "skipped": "skipped", "failed": "failed"}


class Report:
    def __init__(self, plan: Plan, as_json: bool) -> None:
        self._plan, self._as_json = plan, as_json
        self._total = len(plan.jobs) + len(plan.settled)
        self._counts: Counter[str] = Counter()
        self._start = time.perf_counter()
        self._bar: Any = None
        self._frame_bar: Any = None
        self._shows_frames = shows_progress()

    @property
    def failed(self) -> bool:
        return bool(self._counts["failed"])

    def __enter__(self) -> Self:
        if not self._total:
            warn("found no photos to work on")
        if len(self._plan.jobs) > 1 and shows_progress():
            from tqdm import tqdm

            self._bar = tqdm(total=len(self._plan.jobs), unit="photo", leave=False, dynamic_ncols=True)
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        self._close_frame_bar()
        if self._bar:
            self._bar.close()
        if kind is None or self._counts:
            self._summarise()

    def show_frame(self, done: int, expected: int | None) -> None:
        """Called from the thread of the one video that is running."""
        if self._shows_frames:
            from tqdm import tqdm

            if done == 1:
                self._close_frame_bar()
                self._frame_bar = tqdm(total=expected, unit="frame", leave=False, dynamic_ncols=True)
            self._frame_bar.update()

    def _close_frame_bar(self) -> None:
        if self._frame_bar is not None:
            self._frame_bar.close()

    def add(self, job: Job, result: Result) -> None:
        self._counts[result.status] += 1
        if result.data is not None:
            _to_standard_output(result.data)
        if self._as_json:
            _to_standard_output(_json_line(job, result))
        for warning in result.warnings:
            warn(f"{job.name}: {warning}")
        self._describe(job, result)
        if self._bar and result.seconds is not None:
            self._bar.update()

    def _describe(self, job: Job, result: Result) -> None:
        move = f"{job.name} -> {job.output or 'standard output'}"
        # With one input, a line about it serves as the summary.
        tell = note if self._total == 1 and job.output else detail
        match result.status:
            case "failed":
                if result.traceback and is_verbose():
                    click.echo("\n".join(map(printable, result.traceback.splitlines())), err=True)
                print_error(f"{job.name}: {result.reason}")
            case "skipped":
                (note if self._total == 1 else detail)(f"{job.name}: skipped, as {result.reason}")
            case "planned" if not self._as_json:
                note(move)
            case "ok":
                how = f" ({result.engine} engine on {result.device}, {result.seconds:.2f} s)"
                tell(move + how if is_verbose() else move)

    def _summarise(self) -> None:
        parts = []
        if self._total > 1:
            counts = {word: self._counts[status] for status, word in _STATUS_WORDS.items()}
            counts["not finished"] = self._total - self._counts.total()
            tally = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
            parts.append(f"{tally} in {time.perf_counter() - self._start:.1f} s")
        if passed_over := +self._plan.passed_over:
            kinds = (f"{count:,} {kind.format(s='s' * (count > 1))}" for kind, count in passed_over.items())
            parts.append(f"passed over {', '.join(kinds)}")
        if parts:
            note("; ".join(parts))


def _json_line(job: Job, result: Result) -> bytes:
    piped = not isinstance(job.source, Path)
    line = {
        "input": "-" if piped else job.name,
        "output": str(job.output) if job.output and result.status != "failed" else None,
        "status": result.status,
        "warnings": result.warnings,
        "error": result.reason if result.status == "failed" else None,
        "device": result.device,
        "seconds": None if result.seconds is None else round(result.seconds, 4),
    }
    return f"{json.dumps(line)}\n".encode()


def _to_standard_output(data: bytes) -> None:
    # Not through sys.stdout, which would keep what it failed to write and fail again at exit.
    try:
        with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            stream.write(data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise HdrcliError(f"cannot write to standard output: {error.strerror}") from error
