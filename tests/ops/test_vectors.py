"""Results of the real ops: google/hdrnet's C++ kernels, TensorFlow 2.15 and TensorFlow Addons 0.23."""

import doctest
from pathlib import Path

import numpy as np
import pytest
import torch

from hdrcli import ops

from ..engines.reference import needs_cuda

VECTORS = sorted(Path(__file__).with_name("vectors").glob("*/*.npz"))


def assert_matches(result, expected):
    result = result.detach().cpu().numpy()
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    tolerance = 2e-4 * max(1, abs(expected).max()) if expected.dtype.kind == "f" else 1
    np.testing.assert_allclose(result.astype(float), expected, rtol=0, atol=tolerance)


def test_all_are_there():
    assert len(VECTORS) == 46


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
@pytest.mark.parametrize("path", VECTORS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_vector(path, device):
    case = dict(np.load(path))
    expected = case.pop("output")
    gradients = {name[5:]: case.pop(name) for name in list(case) if name.startswith("grad_")}
    arguments = {
        name: torch.tensor(value, device=device, requires_grad=name in gradients)
        if value.ndim > 1
        else value.tolist()
        for name, value in case.items()
    }
    if path.parent.name == "extract_glimpse":
        arguments["noise"] = "zero"
    result = getattr(ops, path.parent.name)(**arguments)
    assert_matches(result, expected)
    if gradients:
        result.backward(torch.tensor(gradients.pop("output"), device=device))
        for name, gradient in gradients.items():
            assert_matches(arguments[name].grad, gradient)


@pytest.mark.parametrize("module", [ops.bilateral, ops.contrast, ops.glimpse, ops.hsv, ops.transform])
def test_the_docstrings_examples(module):
    failed, attempted = doctest.testmod(module)
    assert attempted
    assert not failed
