"""Moving pixels about: the ops and Pillow's resize, with rounding, bounded memory and premultiplied alpha."""

import numpy as np
from PIL import Image

from hdrcli.arrays import Array, from_unit, has_alpha, is_tensor, namespace, to_unit, white_level


def warp_pixels(pixels: Array, transform: np.ndarray, size: tuple[int, int], interpolation: str) -> Array:
    import torch

    from hdrcli.engines.torch_engine import bands_of
    from hdrcli.engines.transfer import as_tensor
    from hdrcli.ops.transform import bordered, transform_band

    tensor = as_tensor(pixels)
    premultiply = has_alpha(tensor) and interpolation == "bilinear"
    images = bordered((tensor if tensor.dtype == torch.uint8 and not premultiply else to_unit(tensor))[None])
    if premultiply:
        images[..., :-1] *= images[..., -1:]
    transforms = torch.from_numpy(transform)[None]
    out = tensor.new_empty(*size, tensor.shape[2])
    for rows in bands_of(out):
        band = transform_band(images, transforms, interpolation, range(rows.start, rows.stop), size[1])[0]
        band = band / white_level(images)
        if premultiply:
            band[..., :-1] = _straight(band[..., :-1], band[..., -1:])
        out[rows] = from_unit(band, out.dtype)
    return out if is_tensor(pixels) else out.numpy()


def overhanging_crop(pixels: Array, top: int, left: int, size: tuple[int, int], fill: str) -> Array:
    """Where there is alpha, a black fill is transparent, like a warp's, and noise is opaque."""
    import torch

    from hdrcli.engines.transfer import as_tensor
    from hdrcli.ops import extract_glimpse

    def glimpse(image: Array, noise: str) -> Array:
        centre = torch.tensor([[top + size[0] / 2, left + size[1] / 2]])
        seeded = torch.Generator().manual_seed(0)
        return extract_glimpse(image[None], size, centre, False, False, noise, seeded)[0]

    tensor = as_tensor(pixels)
    if fill == "black":
        out = glimpse(tensor, "zero")
    elif has_alpha(tensor):
        unit = to_unit(tensor)
        planes = glimpse(unit[..., :-1], fill), 1 - glimpse(1 - unit[..., -1:], "zero")
        out = from_unit(torch.cat(planes, -1), tensor.dtype)
    else:
        out = glimpse(tensor, fill)
    return out if is_tensor(pixels) else out.numpy()


def resize_pixels(pixels: np.ndarray, height: int, width: int) -> np.ndarray:
    def resized(plane: np.ndarray) -> np.ndarray:
        image = Image.fromarray(plane).resize((width, height), Image.Resampling.LANCZOS, reducing_gap=3)
        return np.array(image)

    if pixels.dtype == np.uint8 and pixels.shape[2] == 3:
        return resized(pixels)
    # Pillow has deep pixels, and premultiplication that keeps faint colours, only as planes of floats.
    planes = (to_unit(pixels[..., channel]) for channel in range(pixels.shape[2] - has_alpha(pixels)))
    if not has_alpha(pixels):
        return from_unit(np.dstack([resized(plane) for plane in planes]), pixels.dtype)
    alpha = to_unit(pixels[..., -1])
    new_alpha = resized(alpha)
    colours = [_straight(resized(plane * alpha), new_alpha) for plane in planes]
    return from_unit(np.dstack([*colours, new_alpha]), pixels.dtype)


def _straight(premultiplied: Array, alpha: Array) -> Array:
    return premultiplied / namespace(alpha).where(alpha > 0, alpha, 1)
