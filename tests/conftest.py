import os
import subprocess
import sysconfig
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def command():
    """The path of the installed command."""
    return str(Path(sysconfig.get_path("scripts"), "hdrcli"))


@pytest.fixture
def hdrcli(command, tmp_path):
    """Runs the installed command in `tmp_path`, and checks its exit status."""

    def run(*arguments, status=0, text=True, env=None, **options):
        done = subprocess.run(
            [command, *map(str, arguments)],
            capture_output=True,
            text=text,
            env={**os.environ, **(env or {})},
            **{"cwd": tmp_path, **options},
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def test_data():
    """The folder of data that may not be shipped with the project."""
    if not os.environ.get("HDRCLI_TEST_DATA"):
        pytest.skip("HDRCLI_TEST_DATA is not set")
    return Path(os.environ["HDRCLI_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parents[1] / "sample_images"
