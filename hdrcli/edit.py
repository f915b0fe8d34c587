"""An edit: a bilateral grid of colour matrices, and the guide that says where in it each pixel looks."""

from dataclasses import dataclass, replace

import numpy as np

from hdrcli.arrays import Array, like
from hdrcli.yiq import LUMA

IDENTITY = np.eye(3, 4, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Guide:
    """RGB to a depth in the grid: a colour matrix, a piecewise-linear curve a channel, a weighted sum.

    All are float32 NumPy arrays, on whatever device the pixels are.
    """

    matrix: np.ndarray  # [3, 3], for the pixel as a row
    bias: np.ndarray  # [3]
    shifts: np.ndarray  # [3, knots]
    slopes: np.ndarray  # [3, knots]
    mix: np.ndarray  # [3]
    mix_bias: np.ndarray  # [1]

    @classmethod
    def luma(cls, levels: tuple[float, ...] = (0, 1)) -> "Guide":
        """The guide that puts the greys `levels`, rising from 0 to 1, at even steps of depth."""
        steepness = 1 / (len(levels) - 1) / np.diff(levels)
        return cls(
            matrix=np.eye(3, dtype=np.float32),
            bias=np.zeros(3, np.float32),
            shifts=np.tile(levels[:-1], (3, 1)).astype(np.float32),
            slopes=np.tile(np.diff(steepness, prepend=0), (3, 1)).astype(np.float32),
            mix=LUMA.astype(np.float32),
            mix_bias=np.zeros(1, np.float32),
        )

    def __call__(self, rgb: Array) -> Array:
        """Floats `[..., 3]` to depths `[...]` from 0 to 1. Every engine computes this."""
        mixed = rgb @ like(rgb, self.matrix) + like(rgb, self.bias)
        shifts, slopes = like(rgb, self.shifts), like(rgb, self.slopes)
        curved = sum(
            (mixed - shift).clip(min=0) * slope for shift, slope in zip(shifts.T, slopes.T, strict=True)
        )
        return (curved @ like(rgb, self.mix) + float(self.mix_bias[0])).clip(0, 1)


@dataclass(frozen=True, eq=False)
class Edit:
    grid: Array  # float32 [rows, columns, depth, 3, 4]: out = matrix · (r, g, b, 1); a tensor on a GPU
    guide: Guide

    @classmethod
    def identity(cls) -> "Edit":
        return cls(IDENTITY.reshape(1, 1, 1, 3, 4).copy(), Guide.luma())

    def at_strength(self, strength: float) -> "Edit":
        identity = like(self.grid, IDENTITY)
        return replace(self, grid=identity + strength * (self.grid - identity))

    def then(self, matrix: Array, offset: Array = (0, 0, 0)) -> "Edit":
        """This edit followed by `matrix · rgb + offset`, as one edit."""
        grid = like(self.grid, matrix) @ self.grid
        grid[..., 3] += like(self.grid, offset)
        return replace(self, grid=grid)
