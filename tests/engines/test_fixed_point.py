from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hdrcli.edit import Edit, Guide
from hdrcli.engines import native_engine
from hdrcli.engines.fixed_point import to_fixed_point

from .reference import LUMA_GUIDE, TALL, cases, levels_apart, random_edit, random_guide, random_pixels


def bits_for(edit):
    return to_fixed_point(edit.grid, edit.guide).fraction_bits


def in_both(edit, pixels):
    """Fixed point where it is allowed, and floats."""
    results = np.empty_like(pixels), np.empty(pixels.shape, np.float32)
    for out in results:
        native_engine.apply(edit, pixels, out, (0, 1), TALL // 3, TALL, 1)
    return results[0], (results[1] * 255).round().astype(np.uint8)


def test_the_shared_cases_reach_every_precision():
    assert {bits_for(edit) for edit, *_, height in cases() if height == TALL} >= {4, 5, 6}


@pytest.mark.parametrize(
    "edit",
    [
        random_edit(gain=9, spread=0),
        random_edit(spread=1),
        random_edit((2, 2, 9), spread=0),
        random_edit(guide=random_guide(4), spread=0),
        random_edit(guide=replace(LUMA_GUIDE, mix=3 * LUMA_GUIDE.mix), spread=0),
        random_edit(guide=Guide.luma((0, 1e-4, 1)), spread=0),
    ],
    ids=["high gain", "rough", "deep", "full matrix", "guide far out of range", "steep guide"],
)
def test_edits_that_do_not_fit_are_left_to_floats(edit):
    assert bits_for(edit) == 0


def test_the_identity_is_exact():
    pixels = random_pixels((4, 999, 3))
    assert bits_for(Edit.identity())
    np.testing.assert_array_equal(in_both(Edit.identity(), pixels)[0], pixels)


@given(st.floats(-3, 8), st.floats(0, 0.2), st.floats(0.5, 1.4), st.floats(-0.1, 0.1), st.integers(1, 8))
def test_no_edit_is_off_by_more_than_a_level(gain, spread, guide_gain, guide_bias, depth):
    guide = replace(
        LUMA_GUIDE, matrix=guide_gain * LUMA_GUIDE.matrix, bias=np.full(3, guide_bias, np.float32)
    )
    fixed, exact = in_both(random_edit((2, 7, depth), guide, spread, gain), random_pixels((20, 999, 3)))
    assert levels_apart(fixed, exact) <= 1
    assert abs((fixed.astype(int) - exact).mean()) < 0.25
