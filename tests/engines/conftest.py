import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from .reference import assert_agree, assert_in_bounds, cases, hostile_cases


@pytest.fixture
def check_in_subprocess(tmp_path):
    """Has run_cases.py run the cases, checks the results, and returns the names of what ran."""

    def check(*arguments, select=list, **env):
        chosen = select(cases()), select(hostile_cases())
        given, answered = tmp_path / "cases.pickle", tmp_path / "results.pickle"
        given.write_bytes(pickle.dumps(chosen))
        command = [sys.executable, Path(__file__).with_name("run_cases.py"), given, answered, *arguments]
        done = subprocess.run(command, env={**os.environ, **env}, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        results = pickle.loads(answered.read_bytes())
        for ordinary, hostile in results.values():
            assert_agree(ordinary, chosen[0])
            assert_in_bounds(hostile)
        return list(results)

    return check
