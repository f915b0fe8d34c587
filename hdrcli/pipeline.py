"""One picture: pixels and settings in, pixels out.

Pixels are `[H, W, 1..4]` (grey, grey and alpha, RGB, RGBA) of uint8, uint16 or float32 from 0 to 1: a NumPy
array, or a tensor that is already on the engine's GPU.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from hdrcli.arrays import (
    Array,
    bands,
    contiguous,
    from_unit,
    has_alpha,
    is_tensor,
    lattice,
    like,
    namespace,
    to_unit,
)
from hdrcli.edit import Adjustments, Edit
from hdrcli.engines import Engine
from hdrcli.geometry import Geometry
from hdrcli.yiq import LUMA

if TYPE_CHECKING:
    from hdrcli.network.model import Model

# Contrast pivots on the mean of a lattice with this side: a prime, so as not to keep step with a pattern.
PIVOT_SIDE = 701
# An animation's edit is the mean of those of at most this many frames.
STEADY_FRAMES = 16
BAND_PIXELS = 1 << 20
UNBOUNDED = (-1e6, 1e6)


class Space(Protocol):
    """The way to sRGB and back, for pixels that cannot be edited as they are. Both work on NumPy floats."""

    def to_srgb(self, colours: np.ndarray, /) -> np.ndarray: ...

    def from_srgb(self, rgb: np.ndarray, /) -> np.ndarray: ...


@dataclass(frozen=True)
class Settings:
    model: Model | None
    engine: Engine
    adjustments: Adjustments = field(default_factory=Adjustments)
    geometry: Geometry = field(default_factory=Geometry)
    threads: int = 1

    @property
    def uses_model(self) -> bool:
        return self.model is not None and self.adjustments.strength != 0

    @property
    def changes_colours(self) -> bool:
        return self.uses_model or self.adjustments.changes_colours


def predict(pixels: Array, settings: Settings, space: Space | None = None) -> Edit:
    """The model's own answer, before strength and adjustments. Hidden pixels do not steer it."""
    if settings.model is None:
        return Edit.identity()
    rgb, visible = _sample(pixels, settings.model.sample_size, settings.model.sample_size, space)
    if visible is not None:
        # Visible pixels, picked from all over, stand in for hidden ones, which keeps their histogram.
        xp, shown = namespace(rgb), rgb[visible]
        picks = xp.arange(len(rgb) ** 2, device=rgb.device).reshape(visible.shape) * 2654435761 % len(shown)
        rgb = xp.where(visible[..., None], rgb, shown[picks])
    return settings.model.predict(rgb)


def process(
    pixels: Array,
    settings: Settings,
    *,
    space: Space | None = None,
    edit: Edit | None = None,
    reuse: bool = False,
    dtype: Any = None,
) -> Array:
    """The finished picture, as `dtype` if that is given.

    `edit` stands in for the model's prediction. With `reuse`, `pixels` may be overwritten or returned.
    """
    return process_frames([pixels], settings, space=space, edit=edit, reuse=reuse, dtype=dtype)[0]


def process_frames(
    frames: Sequence[Array],
    settings: Settings,
    *,
    space: Space | None = None,
    edit: Edit | None = None,
    reuse: bool = False,
    dtype: Any = None,
) -> list[Array]:
    """`process` for the frames of an animation, which all get one edit, so that nothing flickers."""
    geometry, device = settings.geometry, settings.engine.device
    if device == "cpu" or is_tensor(frames[0]):
        edit = folded_edit(frames, settings, space, edit)
        results = (_recolour(frame, edit, settings, space, reuse, dtype) for frame in frames)
        return [geometry.shrink(geometry.warp_and_crop(result)) for result in results]

    from hdrcli.engines import transfer

    with transfer.own_stream(device):
        tensors = [transfer.upload(frame, device) for frame in frames]
        dtype = dtype and transfer.as_tensor(np.empty(0, dtype)).dtype
        on_device = replace(settings, geometry=replace(geometry, max_size=None))
        tensors = process_frames(tensors, on_device, space=space, edit=edit, reuse=True, dtype=dtype)
        return [geometry.shrink(transfer.download(tensor)) for tensor in tensors]


def folded_edit(
    frames: Sequence[Array], settings: Settings, space: Space | None = None, edit: Edit | None = None
) -> Edit | None:
    """All the colour work as one edit, or None if there is none."""
    adjustments = settings.adjustments
    if not settings.changes_colours and (edit is None or adjustments.strength == 0):
        return None
    frames = frames[:: -(-len(frames) // STEADY_FRAMES)]
    if edit is None and settings.uses_model:
        edits = [predict(frame, settings, space) for frame in frames]
        edit = replace(edits[0], grid=sum(each.grid for each in edits) / len(edits))

    def mean_under(edit: Edit) -> Array:
        return sum(_mean_colour(frame, edit, settings.engine, space) for frame in frames) / len(frames)

    edit = adjustments.fold_into(edit or Edit.identity(), mean_under)
    return None if adjustments.clip is None and edit.is_identity else edit


def _mean_colour(pixels: Array, edit: Edit, engine: Engine, space: Space | None) -> np.ndarray:
    height, width = pixels.shape[:2]
    rgb, visible = _sample(pixels, min(height, PIVOT_SIDE), min(width, PIVOT_SIDE), space)
    result = _empty(rgb, rgb.shape, namespace(rgb).float32)
    engine.apply(edit, rgb, result, UNBOUNDED)
    weights = namespace(rgb).ones_like(result[..., 0]) if visible is None else visible * like(result, 1)
    # Row by row, as one long float32 sum would drift.
    sums = (weights[:, None] @ result).sum(0)[0] / weights.sum()
    return np.array(sums.tolist())


def _sample(pixels: Array, rows: int, columns: int, space: Space | None) -> tuple[Array, Array | None]:
    """A lattice of the picture as finite sRGB, and which of it is visible, if there is alpha."""
    xp, sample = namespace(pixels), lattice(pixels, rows, columns)
    if sample.dtype == xp.float32:
        sample = xp.nan_to_num(sample).clip(0, 1)
    if not has_alpha(sample):
        return _to_rgb(sample, space), None
    sample = to_unit(sample)
    alpha = sample[..., -1]
    return _to_rgb(sample, space), alpha >= alpha.max() / 2


def _recolour(
    pixels: Array, edit: Edit | None, settings: Settings, space: Space | None, reuse: bool, dtype: Any
) -> Array:
    xp, (height, width, channels) = namespace(pixels), pixels.shape
    dtype = dtype or pixels.dtype
    if edit is None and dtype == pixels.dtype:
        return pixels if reuse else xp.asarray(pixels, copy=True)
    in_place = reuse and dtype == pixels.dtype and _is_plain(pixels)
    out = pixels if in_place else _empty(pixels, pixels.shape, dtype)
    bounds = settings.adjustments.clip or (UNBOUNDED if space else (0, 1))
    engine, colours = settings.engine, channels - has_alpha(pixels)
    if edit and channels == 3 and not space:
        engine.apply(edit, contiguous(pixels), out, bounds, threads=settings.threads)
        return out

    if edit and colours == 1:
        edit = edit.then(np.tile(LUMA, (3, 1)))
    for rows in bands(height, width, BAND_PIXELS):
        if edit is None:
            out[rows] = _converted(pixels[rows], dtype)
            continue
        rgb = _to_rgb(pixels[rows], space)
        result = _empty(rgb, rgb.shape, xp.float32 if space else dtype)
        engine.apply(edit, rgb, result, bounds, top=rows.start, height=height, threads=settings.threads)
        if space:
            result = from_unit(_on_host(space.from_srgb, result), dtype)
        out[rows, :, :colours] = result[..., :colours]
        if has_alpha(pixels) and not in_place:
            out[rows, :, -1] = _converted(pixels[rows, :, -1], dtype)
    return out


def _to_rgb(pixels: Array, space: Space | None) -> Array:
    colours = pixels[..., :-1] if has_alpha(pixels) else pixels
    if space:
        colours = _on_host(space.to_srgb, to_unit(colours))
    return contiguous(namespace(colours).broadcast_to(colours, (*colours.shape[:2], 3)))


def _on_host(convert: Callable[[np.ndarray], np.ndarray], floats: Array) -> Array:
    return like(floats, convert(floats.cpu().numpy() if is_tensor(floats) else floats))


def _converted(pixels: Array, dtype: Any) -> Array:
    return pixels if pixels.dtype == dtype else from_unit(to_unit(pixels), dtype)


def _empty(pixels: Array, shape: tuple[int, ...], dtype: Any) -> Array:
    return namespace(pixels).empty(shape, dtype=dtype, device=pixels.device)


def _is_plain(pixels: Array) -> bool:
    """Whether an engine can write to these pixels as they lie."""
    return pixels.is_contiguous() if is_tensor(pixels) else pixels.flags.carray
