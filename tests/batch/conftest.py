import json
import textwrap

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def photos(tmp_path):
    """Writes a different small, dark photo under each name."""
    random = np.random.default_rng(0)

    def write(*names, size=(48, 32), format=None):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            patches = Image.fromarray(random.integers(5, 80, (6, 8, 3), np.uint8))
            patches.resize(size, Image.Resampling.BICUBIC).save(tmp_path / name, format)

    return write


@pytest.fixture
def contents(tmp_path):
    """The bytes of every file below a folder, hidden ones too, by relative name."""

    def read(folder="."):
        root = tmp_path / folder
        return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}

    return read


@pytest.fixture
def brighten(hdrcli):
    """Runs an edit that shows if it is made twice. Returns the --json lines by input, and standard error."""

    def run(*arguments, **options):
        done = hdrcli("adjust", "--brightness", 1.5, "--json", *arguments, **options)
        return {line["input"]: line for line in map(json.loads, done.stdout.splitlines())}, done.stderr

    return run


@pytest.fixture
def fault(tmp_path_factory):
    """The environment in which a process runs `code` as it starts, to fail at an exact moment."""

    def environment(code):
        folder = tmp_path_factory.mktemp("fault")
        (folder / "sitecustomize.py").write_text(textwrap.dedent(code))
        return {"PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}

    return environment


@pytest.fixture
def signal_at(fault):
    """The environment in which a process gets a signal just before it renames a file to `name`."""
    return lambda name, number: fault(
        f"""
        import os, sys, time
        def hook(event, arguments):
            if event == "os.rename" and os.path.basename(arguments[1]) == {name!r}:
                os.kill(os.getpid(), {int(number)})
                time.sleep(0.2)
        sys.addaudithook(hook)
        """
    )
