"""When the C kernel may edit 8-bit pixels in 16-bit integers, which is much faster, and with what numbers.

A pixel is its level × 128, and every product is divided by 32768 and rounded. A result is in levels, with as
many fraction bits as the edit's largest values leave room for. A depth is in 4096ths of a layer, counted from
layer 4. A sum may wrap on the way, but not in the end.
"""

from typing import NamedTuple

import numpy as np

from hdrcli.edit import Guide

ONE = 32768
PIXEL_SCALE = 128
DEPTH_SCALE = 4096
MIDDLE_LAYER = 4
MAX_DEPTH = 8
MAX_KNOTS = 48
# In the last place of a result: for each of four terms, its cell, three interpolations and a product, at ½.
WORST_ROUNDING = 10


class FixedPoint(NamedTuple):
    fraction_bits: int
    knots: np.ndarray  # int16 [N, 3]: channel, shift, slope
    bias: int  # a depth is this + Σ slope·max(channel, shift)


FLOATS_ONLY = FixedPoint(0, np.zeros((0, 3), np.int16), 0)


def to_fixed_point(grid: np.ndarray, guide: Guide) -> FixedPoint:
    """FLOATS_ONLY, unless it is certain that no result will be off by a whole level."""
    depth, gains = grid.shape[2], guide.matrix.diagonal()
    if depth > MAX_DEPTH or (guide.matrix != np.diag(gains)).any() or not (gains > 0).all():
        return FLOATS_ONLY
    slopes = guide.slopes * guide.mix[:, None] * (depth * DEPTH_SCALE)
    knots = _knots(
        shifts=(guide.shifts - guide.bias[:, None]) / gains[:, None] * (255 * PIXEL_SCALE),
        slopes=slopes * gains[:, None] * (ONE / (255 * PIXEL_SCALE)),
    )
    if knots is None:
        return FLOATS_ONLY

    # What each of the 256 levels of each channel adds to the depth: truly, and as the kernel will have it.
    levels = np.arange(256)
    mixed = gains[:, None] * levels / 255 + guide.bias[:, None]
    true = (slopes[..., None] * (mixed[:, None] - guide.shifts[..., None]).clip(min=0)).sum(1)
    true += (guide.mix_bias[0] * depth - 0.5 - MIDDLE_LAYER) * DEPTH_SCALE / 3
    channel, shift, slope = knots.T[..., None].astype(int)
    rounded = (np.arange(3) == channel).T @ (
        (slope * np.maximum(levels * PIXEL_SCALE, shift) + ONE // 2) // ONE
    )
    least, most = (true - rounded).min(1).sum(), (true - rounded).max(1).sum()
    depth_error = (most - least + 1) / 2
    if not max(-true.min(1).sum(), true.max(1).sum()) + depth_error < ONE:
        return FLOATS_ONLY

    per_z, per_x = np.diff(grid, axis=2), np.diff(grid, axis=1)
    peak = max(
        abs(part).max(initial=0) for part in (abs(grid) @ np.ones(4), per_z, per_x, np.diff(per_z, axis=1))
    )
    # The weights across and in depth have 15 bits, so their own rounding grows with the differences.
    error = 255 * (_sensitivity(per_z, true - depth_error) * depth_error / DEPTH_SCALE + 6 * peak / ONE)
    for bits in (6, 5, 4):
        if peak * (256 << bits) + WORST_ROUNDING < ONE and error + WORST_ROUNDING / 2**bits < 1:
            return FixedPoint(bits, knots, (round((least + most) / 2) + ONE) % (2 * ONE) - ONE)
    return FLOATS_ONLY


def _knots(shifts: np.ndarray, slopes: np.ndarray) -> np.ndarray | None:
    """A slope too steep for 16 bits is shared among several knots in one place."""
    copies = np.ceil(abs(slopes) / (ONE - 1))
    if not (copies.sum() <= MAX_KNOTS and np.isfinite(shifts).all()):
        return None
    channels = np.indices(shifts.shape)[0]
    knots = np.stack([channels, shifts.clip(0, ONE - 1), slopes / copies.clip(min=1)], -1).reshape(-1, 3)
    return knots.round().astype(np.int16).repeat(copies.astype(int).flatten(), axis=0)


def _sensitivity(per_z: np.ndarray, depths: np.ndarray) -> float:
    """The most that a result can change over one layer. Only dim pixels reach the steep, dark layers."""
    lowest = depths - depths.min(1, keepdims=True) + depths.min(1).sum()
    ceilings = (np.arange(per_z.shape[2]) + 1 - MIDDLE_LAYER) * DEPTH_SCALE
    brightest = ((lowest <= ceilings[:, None, None]) * np.arange(256)).max(2) / 255
    pixels = np.column_stack([brightest, np.ones(len(brightest))])
    return float((abs(per_z).max((0, 1)) * pixels[:, None]).sum(-1).max(initial=0))
