"""Timing rivals fairly, and printing the results as Markdown."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from statistics import median_low
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")

# A child's peak memory starts at its parent's, so a small process stands between the benchmark and it.
_WATCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: float


def cost_of(*command: str | os.PathLike[str]) -> Cost:
    """Runs a whole process, which must succeed."""
    watcher = [sys.executable, "-S", "-c", _WATCHER, *command]
    report = subprocess.run(watcher, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()[-1]
    seconds, cpu_seconds, peak = map(float, report.split())
    return Cost(seconds, cpu_seconds, peak * (1 if sys.platform == "darwin" else 1024))


def seconds_of(function: Callable[[], object], clock: Callable[[], float]) -> float:
    start = clock()
    function()
    return clock() - start


def median_of(rivals: dict[str, Callable[[], Result]], rounds: int, seconds: float) -> dict[str, Result]:
    """Each rival's median of up to `rounds` results; one that has used `seconds` gets no more.

    They take turns, so that a change in the machine's load falls on all alike. Their best results would
    not do, as a shared machine has brief fast spells that only one of them may meet.
    """
    results: dict[str, list] = {name: [] for name in rivals}
    used = dict.fromkeys(rivals, 0.0)
    for _ in range(rounds):
        for name, rival in rivals.items():
            if used[name] < seconds:
                start = time.perf_counter()
                results[name].append(rival())
                used[name] += time.perf_counter() - start
    return {name: median_low(values) for name, values in results.items()}


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---", *["---:"] * (len(header) - 1)], *rows):
        print(f"| {' | '.join(row)} |", flush=True)
