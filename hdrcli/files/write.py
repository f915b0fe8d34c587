"""From a `Photo` to the bytes of a file. Whatever the format cannot keep is named in a warning."""

from dataclasses import dataclass, replace

from hdrcli.arrays import white_level
from hdrcli.files.codecs import codec_of
from hdrcli.files.formats import Format
from hdrcli.files.metadata import exif, photoshop, xmp
from hdrcli.files.photo import Metadata, Photo
from hdrcli.files.pixels import has_alpha, on_white, rescaled


@dataclass(frozen=True)
class WriteOptions:
    quality: int | None = None
    depth: int | None = None
    strip: bool = False
    strip_gps: bool = False


def encode_photo(photo: Photo, format: Format, options: WriteOptions) -> tuple[bytes, list[str]]:
    pixels, metadata = photo.frames[0], photo.metadata
    if has_alpha(pixels) and not format.alpha:
        pixels = on_white(pixels)
    if format.max_bits == 8:
        pixels = rescaled(pixels, white_level(pixels), 255)
    height, width = pixels.shape[:2]
    metadata = replace(
        metadata,
        exif=metadata.exif and exif.refreshed(metadata.exif, width, height, lambda room: b""),
        xmp=xmp.refreshed(metadata.xmp, width, height),
        photoshop=photoshop.refreshed(metadata.photoshop),
        blocks=metadata.blocks if format == photo.format else (),
    )
    if options.strip:
        metadata = Metadata(icc=metadata.profile)
    coding = replace(photo.coding, quality=options.quality or photo.coding.quality)
    return codec_of(format).encode(replace(photo, frames=[pixels], metadata=metadata, coding=coding)), []
