"""What lets one piece of maths run on NumPy arrays and on torch tensors, without importing torch for it."""

import sys
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

# A NumPy array or a torch tensor. No type checker follows code that is generic over the two.
Array: TypeAlias = Any


def is_tensor(value: object) -> bool:
    # Nothing can be a tensor before torch is loaded, and another thread may be halfway through loading it.
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def namespace(array: Array) -> ModuleType:
    return sys.modules["torch"] if is_tensor(array) else np


def like(array: Array, values: Any) -> Array:
    """`values` with the library, device and dtype of `array`."""
    return namespace(array).asarray(values, dtype=array.dtype, device=array.device)


def white_level(pixels: Array) -> int:
    """The value of white: 255, 65535, or 1 for floats."""
    xp = namespace(pixels)
    return 255 if pixels.dtype == xp.uint8 else 65535 if pixels.dtype == xp.uint16 else 1


def to_unit(pixels: Array) -> Array:
    """uint8, uint16 or float pixels as new float32 ones, with white at 1."""
    floats = pixels.float() if is_tensor(pixels) else pixels.astype(np.float32, copy=False)
    return floats / white_level(pixels)


def lattice(pixels: Array, rows: int, columns: int) -> Array:
    """The real pixels of `[H, W, C]` under the cell centres of a `rows` × `columns` lattice.

    It is a nearest-neighbour resize, whose cost does not grow with the picture.
    """
    xp = namespace(pixels)
    height, width = pixels.shape[:2]
    ys = (2 * xp.arange(rows, device=pixels.device) + 1) * height // (2 * rows)
    xs = (2 * xp.arange(columns, device=pixels.device) + 1) * width // (2 * columns)
    if xp is np:
        if pixels.flags.c_contiguous:
            return pixels.reshape(height * width, -1).take(ys[:, None] * width + xs, axis=0)
        return pixels[ys[:, None], xs]
    # torch cannot index uint16 on every device.
    indexable = pixels.view(xp.int16) if pixels.dtype == xp.uint16 else pixels
    return indexable[ys[:, None], xs].view(pixels.dtype)
