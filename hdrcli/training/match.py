"""From a photo and its edited copy to a look, with how well it fits and what it could not take up."""

import math
from typing import NamedTuple

import numpy as np

from hdrcli.arrays import has_alpha, lattice, to_unit
from hdrcli.edit import Edit
from hdrcli.errors import ImageError
from hdrcli.files.photo import Photo
from hdrcli.files.read import plain_srgb
from hdrcli.geometry import Geometry
from hdrcli.resample import resize_pixels
from hdrcli.training.alignment import are_aligned
from hdrcli.training.look import apply_look, colour_bins, solve_look
from hdrcli.training.metrics import psnr
from hdrcli.yiq import LUMA

SAMPLE_SIDE = 181  # a prime, so as not to keep step with a pattern
ALIGNMENT_SIDE = 256
DETAIL_SIDE = 640
REGIONS = 8  # a side

POOR_PSNR = 28
LOCAL_LEVELS = 2  # of 255
USUAL_SHARPNESS = (0.8, 1.2)


class Match(NamedTuple):
    edit: Edit
    psnr: float  # of the edit's result, against the edited copy
    untouched_psnr: float
    excess: str | None  # what the edit does beyond tone and colour


def match(before: Photo, after: Photo) -> Match:
    """Raises `ImageError`, with no file's name, if `after` is not a whole copy of `before`."""
    photos = before, after
    height, width = _common_size(*(photo.frames[0].shape[:2] for photo in photos))
    pair = [_resized(plain_srgb(photo.frames[0], photo), height, width) for photo in photos]
    if not are_aligned(*(to_unit(Geometry(max_size=ALIGNMENT_SIDE).shrink(rgb)) @ LUMA for rgb in pair)):
        raise ImageError("it is cropped, turned or another picture; export the edit with the whole frame")

    shape = min(height, SAMPLE_SIDE), min(width, SAMPLE_SIDE)
    opaque = _opaque(before, shape) & _opaque(after, shape)
    if not opaque.any():
        raise ImageError("the two have no opaque pixels in common")
    old, new = (to_unit(lattice(rgb, *shape))[opaque] for rgb in pair)
    edit = solve_look(old, new)
    result = apply_look(edit, old)
    score = psnr(result[None], new[None])

    excess = _excess(score, _local_levels(old, new - result, opaque), _sharpness(edit, pair))
    return Match(edit, score, psnr(old[None], new[None]), excess)


def _excess(score: float, local_levels: float, sharpness: float) -> str | None:
    changes_detail = not USUAL_SHARPNESS[0] <= sharpness <= USUAL_SHARPNESS[1]
    # Blur alone leaves some local error, and a heavy vignette hides some detail.
    if local_levels > LOCAL_LEVELS * (4 if changes_detail else 1):
        return "differs from place to place, as with a vignette, gradient, brush or watermark"
    if changes_detail:
        return "sharpens the photo" if sharpness > 1 else "blurs the photo"
    return "changes detail, grain or single hues" if score < POOR_PSNR else None


def _common_size(before: tuple[int, ...], after: tuple[int, ...]) -> tuple[int, int]:
    (height, width), (full_height, full_width) = sorted([before, after], key=math.prod)
    # Whatever resized it may have rounded each side by a pixel.
    if abs(height * full_width - width * full_height) > max(full_height, full_width) * 1.5:
        raise ImageError(
            f"it has another shape ({after[1]}×{after[0]}, not {before[1]}×{before[0]}), so it is cropped, "
            "turned or another picture; export the edit with the whole frame"
        )
    return height, width


def _resized(rgb: np.ndarray, height: int, width: int) -> np.ndarray:
    return rgb if rgb.shape[:2] == (height, width) else resize_pixels(rgb, height, width)


def _opaque(photo: Photo, shape: tuple[int, int]) -> np.ndarray:
    sample = to_unit(lattice(photo.frames[0], *shape))
    return sample[..., -1] == 1 if has_alpha(sample) else np.ones(shape, bool)


def _local_levels(colours: np.ndarray, errors: np.ndarray, places: np.ndarray) -> float:
    """How much of `errors [N, 3]` goes with the place and not with the colour. `places` marks the N."""
    rows, columns = (
        index * REGIONS // side for index, side in zip(places.nonzero(), places.shape, strict=True)
    )
    unexplained = errors - _group_means(errors, colour_bins(colours, 24))
    return 255 * float(np.sqrt(np.mean(_group_means(unexplained, rows * REGIONS + columns) ** 2)))


def _group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each of `values [N, 3]` replaced by the mean of its group."""
    sums = np.stack([np.bincount(groups, channel) for channel in values.T], 1)
    return sums[groups] / np.bincount(groups)[groups, None]


def _sharpness(edit: Edit, pair: list[np.ndarray]) -> float:
    """How the edited copy's fine edges compare with those that the look gives, relative to broad ones."""
    # Resampling and compression differ most in the finest detail, so that is left out.
    geometry = Geometry(max_size=min(DETAIL_SIDE, (max(pair[0].shape[:2]) + 1) // 2))
    old, new = (to_unit(small[:: len(small) // 128 + 1]) for small in map(geometry.shrink, pair))
    expected, found = apply_look(edit, old) @ LUMA, new @ LUMA

    def gain(span: int) -> float:
        ours, theirs = (plane[:, span:] - plane[:, :-span] for plane in (expected, found))
        floor = (ours.size + 1) / 255**2  # with hardly any edges, the answer is 1
        return float(((ours * theirs).clip(min=0).sum() + floor) / ((ours * ours).sum() + floor))

    return gain(1) / gain(12)
