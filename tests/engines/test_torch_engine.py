import numpy as np
import pytest
import torch

from hdrcli.engines import Engine, torch_engine

from .reference import GPUS, assert_agree, assert_in_bounds, cases, hostile_cases
from .run_cases import results_of


def on_device(engine):
    def apply(edit, rgb, out, bounds, **band):
        target = torch.from_numpy(out).to(engine.device)
        engine.apply(edit, torch.from_numpy(rgb).to(engine.device), target, bounds, **band)
        np.copyto(out, target.cpu().numpy())

    return apply


@pytest.mark.parametrize("device", ["cpu", *GPUS])
def test_agrees_with_the_ops_in_bands(device, monkeypatch):
    monkeypatch.setattr(torch_engine, "CPU_BAND_PIXELS", 200)
    monkeypatch.setattr(torch_engine, "GPU_BAND_PIXELS", 200)
    assert_agree(results_of(on_device(Engine("torch", device)), cases()), cases())


@pytest.mark.parametrize("device", ["cpu", *GPUS])
def test_stays_in_bounds_whatever_the_numbers(device):
    assert_in_bounds(results_of(on_device(Engine("torch", device)), hostile_cases()))
