"""Warping by a projective map."""

from collections.abc import Sequence

import torch
from torch import Tensor

from hdrcli.ops.checks import check_choice, check_shape, checked_size

DTYPES = (torch.uint8, torch.int32, torch.int64, torch.float32, torch.float64)


def projective_transform(
    images: Tensor,
    transforms: Tensor,
    interpolation: str = "nearest",
    output_size: Sequence[int] | None = None,
) -> Tensor:
    """Warps `images [B, H, W, C]` by `transforms [B or 1, 8]`, keeping the dtype.

    For a transform `a0, a1, a2, b0, b1, b2, c0, c1`, output pixel (x, y) reads the input at
    `((a0·x + a1·y + a2)/k, (b0·x + b1·y + b2)/k)`, with `k = c0·x + c1·y + 1`. Outside is 0. "nearest"
    rounds halves away from zero, and "bilinear" truncates integers. `output_size` is (h, w).

    >>> shift = torch.tensor([[1.0, 0, 1, 0, 1, 0, 0, 0]])
    >>> projective_transform(torch.tensor([[[[1], [2], [3]]]]), shift).flatten()
    tensor([2, 3, 0])
    """
    check_shape("images", images, "batch", "height", "width", "channels")
    if images.dtype not in DTYPES:
        raise ValueError(f"images must hold one of {', '.join(map(str, DTYPES))}, not {images.dtype}")
    transforms = torch.as_tensor(transforms)
    check_shape("transforms", transforms, 1 if transforms.shape[:1] == (1,) else len(images), 8)
    check_choice("interpolation", interpolation, "nearest", "bilinear")
    height, width = images.shape[1:3] if output_size is None else checked_size("output_size", output_size)
    return transform_band(images.contiguous(), transforms, interpolation, range(height), width).to(
        images.dtype
    )


def transform_band(images: Tensor, transforms: Tensor, interpolation: str, rows: range, width: int) -> Tensor:
    """Some rows of `projective_transform`, of contiguous images. A bilinear result is left as floats."""
    wide = images.dtype == torch.float64 and transforms.dtype == torch.float64
    dtype = torch.float64 if wide else torch.float32
    a0, a1, a2, b0, b1, b2, c0, c1 = transforms.to(images.device, dtype).T[:, :, None, None]
    column = torch.arange(width, dtype=dtype, device=images.device)
    row = torch.arange(rows.start, rows.stop, dtype=dtype, device=images.device)[:, None]
    k = c0 * column + c1 * row + 1
    # Whatever is far outside or undefined (k = 0) moves to just outside, where it fits an integer.
    x = ((a0 * column + a1 * row + a2) / k).nan_to_num(-2).clamp(-2, images.shape[2] + 1)
    y = ((b0 * column + b1 * row + b2) / k).nan_to_num(-2).clamp(-2, images.shape[1] + 1)
    if interpolation == "nearest":
        return _read(images, _round_half_away(y), _round_half_away(x))

    # float32 holds every byte, but not every wider integer.
    blend = torch.float32 if images.dtype in (torch.uint8, torch.float32) else torch.float64
    left, top = x.floor(), y.floor()
    across, down = (x - left)[..., None].to(blend), (y - top)[..., None].to(blend)
    xs, ys = left.long(), top.long()
    upper, lower = (
        _read(images, line, xs).to(blend).lerp(_read(images, line, xs + 1).to(blend), across)
        for line in (ys, ys + 1)
    )
    return upper.lerp(lower, down)


def _read(images: Tensor, y: Tensor, x: Tensor) -> Tensor:
    """The pixels at integer `y` and `x` `[B or 1, h, w]`, with 0 outside."""
    batch, height, width, channels = images.shape
    inside = ((y >= 0) & (y < height) & (x >= 0) & (x < width)).expand(batch, -1, -1)
    if not images.numel():
        return images.new_zeros(*inside.shape, channels)
    first = torch.arange(batch, device=images.device)[:, None, None] * (height * width)
    index = (first + y * width + x) * inside
    pixels = images.reshape(-1, channels).index_select(0, index.flatten()).view(*inside.shape, channels)
    return torch.where(inside[..., None], pixels, 0)


def _round_half_away(values: Tensor) -> Tensor:
    whole = values.trunc()
    return (whole + (2 * (values - whole)).trunc()).long()
