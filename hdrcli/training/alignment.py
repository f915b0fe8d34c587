"""Whether two pictures of one size show the same things in the same places, whatever their colours."""

import numpy as np

TILES = 4  # a side
MIN_TILE_SIDE = 8
# Below this share of the picture's contrast, the edges in a tile are noise.
MIN_TEXTURE = 0.02
# Edges that agree this nearly as well in place as under the best shift are in place.
IN_PLACE = 0.9


def are_aligned(first: np.ndarray, second: np.ndarray) -> bool:
    """Each is brightness `[H, W]`. Pictures with no edges, such as smooth ramps, pass."""
    if max(first.shape) < TILES * MIN_TILE_SIDE or min(first.shape) < MIN_TILE_SIDE:
        return True
    ours, theirs = _edges_by_tile(first), _edges_by_tile(second)
    textured = ours.std((1, 2)) > MIN_TEXTURE * first.std() + 0.5 / 255
    spectrum = np.fft.fft2(ours[textured]) * np.fft.fft2(theirs[textured]).conj()
    # Without its sign, so that a negative lines up too.
    agreement = abs(np.fft.ifft2(spectrum).real)
    in_place = agreement[:, 0, 0] > IN_PLACE * agreement.max((1, 2))
    return bool(2 * in_place.sum() >= textured.sum())


def _edges_by_tile(plane: np.ndarray) -> np.ndarray:
    """`[tiles, h, w]` of gradients, with x and y as one complex number."""
    down, across = np.gradient(plane)
    rows, columns = (min(TILES, side // MIN_TILE_SIDE) for side in plane.shape)
    height, width = len(plane) // rows, plane.shape[1] // columns
    edges = (across + 1j * down)[: rows * height, : columns * width]
    tiles = edges.reshape(rows, height, columns, width).swapaxes(1, 2).reshape(-1, height, width)
    return tiles - tiles.mean((1, 2), keepdims=True)
