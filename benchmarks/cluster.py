"""What a job costs on a Dask cluster, and from that how many workers one scheduler can feed.

Usage: python benchmarks/cluster.py PHOTO

Tiny photos make the jobs nearly all overhead. Each figure is the processor time of a long batch less that of
a short one, so starting up and other programs' load drop out.
"""

import logging
import os
import resource
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import numpy as np
from distributed import Client, LocalCluster
from PIL import Image

HDRCLI = Path(sysconfig.get_path("scripts"), "hdrcli")


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_a_job(client: Client, photo: Path, short: int, long: int, *options: str) -> np.ndarray:
    """For the hdrcli command, the scheduler (which lives in this process) and the workers."""

    def clocks() -> np.ndarray:
        return np.array(
            [children_seconds(), time.process_time(), sum(client.run(time.process_time).values())]
        )

    def batch(count: int) -> np.ndarray:
        with tempfile.TemporaryDirectory() as folder:
            for index in range(count):
                shutil.copyfile(photo, f"{folder}/{index}{photo.suffix}")
            start = clocks()
            subprocess.run([HDRCLI, "enhance", "-q", folder, "-o", f"{folder}/out", *options], check=True)
            return clocks() - start

    batch(short)  # the workers' imports
    return (batch(long) - batch(short)) / (long - short)


def main(photo: Path) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster) as client,
    ):
        Image.new("RGB", (16, 16), "gray").save(tiny := Path(folder, "tiny.jpg"))
        there = "--scheduler", cluster.scheduler_address
        local, _, _ = seconds_a_job(client, tiny, 50, 1050, "-s", "0")
        command, scheduler, workers = seconds_a_job(client, tiny, 50, 1050, "-s", "0", *there)
        _, _, real = seconds_a_job(client, photo, 2, 22, *there)

    print(f"{os.cpu_count()} cores; processor time a job, in ms")
    rows = {
        "in the hdrcli command": command,
        "in the scheduler": scheduler,
        "in a worker, beyond a local run": workers - local,
        f"a worker's whole job for {photo.name}": real,
    }
    for name, seconds in rows.items():
        print(f"  {name:45} {1000 * seconds:6.1f}")
    busiest = max(command, scheduler)
    print(f"estimate: {1 / busiest:.0f} jobs a second, which keeps {real / busiest:.0f} worker threads busy")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
