"""The NEON path, built by a cross compiler and run under QEMU."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from hdrcli.engines import native_engine

from .reference import assert_agree, assert_in_bounds, cases, hostile_cases
from .run_cases import results_of

COMPILER, EMULATOR = "aarch64-linux-gnu-gcc", "qemu-aarch64"
KERNEL = Path(__file__).parents[2] / "hdrcli/engines/kernel"
TYPES = [np.uint8, np.uint16, np.float32]

pytestmark = pytest.mark.skipif(
    not (shutil.which(COMPILER) and shutil.which(EMULATOR)), reason="needs QEMU and a compiler for Arm"
)


class EmulatedKernel:
    def __init__(self, process):
        self._process, self.fraction_bits = process, set()

    def apply(self, path, source, target, grid, curves, fixed_point, bounds, top, height):
        (curves, depth_bias), (bits, knots, knot_bias) = curves, fixed_point
        self.fraction_bits.add(bits)
        numbers = [TYPES.index(source.dtype), TYPES.index(target.dtype), *source.shape[:2], top, height]
        numbers += [*grid.shape[:3], len(curves), bits, len(knots), knot_bias]
        for block in (
            np.int64(numbers),
            np.float32([*bounds, depth_bias]),
            source,
            target,
            grid,
            curves,
            knots,
        ):
            self._process.stdin.write(block.nbytes.to_bytes(8, "little") + block.tobytes())
        self._process.stdin.flush()
        target.flat = np.frombuffer(self._process.stdout.read(target.nbytes), target.dtype)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_neon_agrees_with_the_ops_in_floats_and_in_integers(tmp_path, monkeypatch):
    sources = KERNEL / "neon.c", Path(__file__).with_name("emulation") / "serve_jobs.c"
    flags = ["-static", "-O3", "-fno-trapping-math", "-Wall", "-Wextra", "-Werror", f"-I{KERNEL}"]
    subprocess.run([COMPILER, *flags, *sources, "-lm", "-o", tmp_path / "serve"], check=True)
    with subprocess.Popen(
        [EMULATOR, tmp_path / "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as arm:
        monkeypatch.setattr(native_engine, "_kernel", kernel := EmulatedKernel(arm))
        assert_agree(results_of(native_engine.apply, cases()), cases())
        assert_in_bounds(results_of(native_engine.apply, hostile_cases()))
    assert arm.returncode == 0
    assert 0 in kernel.fraction_bits and len(kernel.fraction_bits) > 1
