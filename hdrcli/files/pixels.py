"""Changes to how pixels are laid out, which leave the picture as it is."""

import numpy as np

from hdrcli.arrays import white_level

_BAND_PIXELS = 1 << 18


def bands(pixels: np.ndarray) -> list[slice]:
    """Runs of rows few enough that a float copy of one costs little memory."""
    rows = max(1, _BAND_PIXELS // pixels.shape[1])
    return [slice(top, top + rows) for top in range(0, len(pixels), rows)]


def has_alpha(pixels: np.ndarray) -> bool:
    return pixels.shape[2] in (2, 4)


def is_grey(pixels: np.ndarray) -> bool:
    return pixels.shape[2] < 3


def colour_of(pixels: np.ndarray) -> np.ndarray:
    """A view of the channels other than alpha."""
    return pixels[..., : 1 if is_grey(pixels) else 3]


def as_rgb(pixels: np.ndarray) -> np.ndarray:
    """Grey as three equal channels; alpha stays."""
    return pixels.take([0, 0, 0, 1][: pixels.shape[2] + 2], axis=2) if is_grey(pixels) else pixels


def as_grey(pixels: np.ndarray) -> np.ndarray:
    """Three equal channels as one; alpha stays."""
    return pixels if is_grey(pixels) else pixels.take([0, 3][: pixels.shape[2] - 2], axis=2)


def squeezed(pixels: np.ndarray) -> np.ndarray:
    """As codecs want them: contiguous, and grey with no channel axis."""
    return np.ascontiguousarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)


def rescaled(pixels: np.ndarray, white: int, new_white: int) -> np.ndarray:
    """Integer pixels with white moved to another level, in the smallest dtype that holds it."""
    if white == new_white:
        return pixels
    levels = np.arange(max(white, white_level(pixels)) + 1).clip(max=white)
    table = np.rint(levels * (new_white / white)).astype(np.min_scalar_type(new_white))
    return table[pixels]


def upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Contiguous pixels, turned as EXIF's `orientation` asks."""
    pixels = np.ascontiguousarray(pixels)
    if orientation == 1:
        return pixels
    # As one opaque item, a pixel is moved by a single copy.
    items = pixels.view(f"V{pixels.shape[2] * pixels.itemsize}")[..., 0]
    if orientation >= 5:
        items = items.T
    turned = items[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]
    result = np.empty(turned.shape, turned.dtype)
    strip = 128 if orientation >= 5 else turned.shape[1]  # so few source rows stay in the cache
    for left in range(0, turned.shape[1], strip):
        result[:, left : left + strip] = turned[:, left : left + strip]
    return result.view(pixels.dtype).reshape(*turned.shape, -1)


def on_white(pixels: np.ndarray) -> np.ndarray:
    """Pixels with alpha, laid on white."""
    white = white_level(pixels)
    result = np.empty_like(pixels[..., :-1])
    for band in bands(pixels):
        ink = (white - pixels[band, :, :-1].astype(np.uint32)) * pixels[band, :, -1:]
        result[band] = white - (ink + white // 2) // white
    return result


def unpremultiplied(pixels: np.ndarray) -> np.ndarray:
    white = white_level(pixels)
    result = pixels.copy()
    for band in bands(pixels):
        alpha = pixels[band, :, -1:].clip(min=1)
        result[band, :, :-1] = ((pixels[band, :, :-1].astype(np.uint32) * white + alpha // 2) // alpha).clip(
            max=white
        )
    return result
