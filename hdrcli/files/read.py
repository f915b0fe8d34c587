"""From a file to a `Photo`. Errors and warnings give the cause; the caller knows, and adds, the file's name."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from hdrcli.errors import HdrcliError, ImageError
from hdrcli.files import colour, formats
from hdrcli.files.codecs import codec_of
from hdrcli.files.identify import identify
from hdrcli.files.metadata import exif, xmp
from hdrcli.files.photo import Photo
from hdrcli.files.pixels import as_rgb, has_alpha, is_grey, on_white, upright


def read_photo(
    source: Path | bytes, max_pixels: int = 500_000_000, reserve: Callable[[int], object] | None = None
) -> Photo:
    """Reads every frame, upright. `reserve` hears of their pixels before memory is taken for them."""

    def admit(pixel_count: int) -> None:
        if pixel_count > max_pixels:
            raise ImageError(
                f"it has {pixel_count:,} pixels, more than the limit of {max_pixels:,}; raise --max-pixels"
            )
        if reserve:
            reserve(pixel_count)

    try:
        data = source if isinstance(source, bytes) else source.read_bytes()
    except OSError as error:
        raise ImageError(f"cannot read it: {error.strerror or error}") from error
    format = identify(data)
    if format is None:
        raise ImageError("it is not an image in a format that hdrcli reads")
    try:
        return _settled(codec_of(format).decode(data, admit))
    except (HdrcliError, MemoryError):
        raise
    except Exception as error:  # each library fails in ways of its own
        cause = " ".join(str(error).split()) or type(error).__name__
        raise ImageError(f"the {format.label} file is damaged or truncated ({cause})") from error


def read_srgb(path: Path) -> np.ndarray:
    """The first frame as plain sRGB `[H, W, 3]`, on white where it is transparent. Errors name the file."""
    try:
        photo = read_photo(path)
    except ImageError as error:
        raise ImageError(f"{path}: {error}") from error
    pixels = photo.frames[0]
    if not colour.is_srgb(photo.metadata.profile):
        pixels = colour.to_srgb(pixels, photo.metadata.profile)
    return as_rgb(on_white(pixels) if has_alpha(pixels) else pixels)


def _settled(photo: Photo) -> Photo:
    """What every decoder's result needs."""
    metadata, warnings = photo.metadata, list(photo.warnings)
    if metadata.exif and not exif.is_readable(metadata.exif):
        metadata = replace(metadata, exif=b"")
        warnings.append("its EXIF is damaged, and was left out")
    grey = is_grey(photo.frames[0])
    if metadata.icc and not colour.is_usable(metadata.icc, grey=grey):
        metadata = replace(metadata, icc=b"")
        warnings.append("its colour profile is damaged or is for other pixels, and was left out")
    if metadata.exif and not metadata.profile and not grey and exif.declares_adobe_rgb(metadata.exif):
        metadata = replace(metadata, implied_icc=colour.adobe_rgb_profile())
    orientation = exif.orientation(metadata.exif) or 1
    frames = [upright(frame, orientation) for frame in photo.frames]
    return replace(photo, frames=frames, metadata=metadata, warnings=tuple(warnings))
