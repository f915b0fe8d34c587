import os

import pytest

from hdrcli.batch.job import Job
from hdrcli.batch.reading import photo_of, with_head_start
from hdrcli.errors import ImageError


def test_a_photo_with_a_head_start_is_read_once(samples):
    job = with_head_start(Job(samples / "rocket.jpg", None), max_pixels=10**7)
    assert photo_of(job, 10**7) is job.photo.result()


def test_its_failure_waits_for_the_job(samples):
    job = with_head_start(Job(samples / "rocket.jpg", None), max_pixels=10)
    with pytest.raises(ImageError, match="--max-pixels"):
        photo_of(job, 10)


def test_a_bad_option_does_not_wait_for_a_pipe(hdrcli, tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    assert "no such model" in hdrcli("enhance", "pipe.jpg", "-m", "absent", status=2, timeout=60).stderr
