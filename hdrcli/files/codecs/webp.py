"""WebP, through Pillow."""

from collections.abc import Iterator

from hdrcli.arrays import has_alpha
from hdrcli.files.codecs import pillow, truncated
from hdrcli.files.formats import WEBP
from hdrcli.files.metadata import exif
from hdrcli.files.photo import DEFAULT_QUALITY, Admit, Animation, Coding, Metadata, Photo, Warn

_LOSSLESS_EFFORT = 50
_FLAGS_AT, _ANIMATED, _HAS_ALPHA = 20, 0x02, 0x10


def _chunk_kinds(data: bytes) -> Iterator[bytes]:
    """Those inside frames too."""
    at, end = 12, 8 + int.from_bytes(data[4:8], "little")
    if end > len(data):
        raise truncated(WEBP)
    while at + 8 <= end:
        kind, size = data[at : at + 4], int.from_bytes(data[at + 4 : at + 8], "little")
        yield kind
        at += 8 + (16 if kind == b"ANMF" else size + size % 2)


def _canvas_pixels(data: bytes) -> int:
    """From the header, as the decoder takes memory when it is opened."""
    if data[12:16] == b"VP8X":
        return (int.from_bytes(data[24:27], "little") + 1) * (int.from_bytes(data[27:30], "little") + 1)
    if data[12:16] == b"VP8L":
        bits = int.from_bytes(data[21:25], "little")
        return (bits % 2**14 + 1) * ((bits >> 14) % 2**14 + 1)
    return int.from_bytes(data[26:28], "little") % 2**14 * (int.from_bytes(data[28:30], "little") % 2**14)


def decode(data: bytes, admit: Admit) -> Photo:
    kinds = list(_chunk_kinds(data))
    admit(_canvas_pixels(data) * max(1, kinds.count(b"ANMF")))
    image = pillow.opened(data, "WEBP")
    frames, durations = pillow.frames_of(image, image.mode)
    metadata = Metadata(
        icc=image.info.get("icc_profile", b""),
        exif=exif.from_payload(image.info.get("exif", b"")),
        xmp=image.info.get("xmp", b""),
    )
    coding = Coding(DEFAULT_QUALITY, subsampling=(2, 2)) if b"VP8 " in kinds else Coding()
    coding.hints["background"] = image.info["background"]
    return Photo(
        frames, WEBP, metadata, coding, Animation(durations, image.info["loop"]) if frames[1:] else None
    )


def encode(photo: Photo, warn: Warn) -> bytes:
    durations, plays = photo.animation or ([], 0)
    data = pillow.saved(
        pillow.images_of(photo.frames),
        "WEBP",
        lossless=photo.coding.quality is None,
        quality=photo.coding.quality or _LOSSLESS_EFFORT,
        exact=True,
        icc_profile=photo.metadata.icc,
        exif=photo.metadata.exif,
        xmp=photo.metadata.xmp,
        duration=durations,
        background=photo.coding.hints.get("background", (0, 0, 0, 0)),
        loop=min(plays, 2**16 - 1),
    )
    # libwebp cuts clear margins off each frame. If what is left is opaque it declares no alpha, and
    # readers show the margins black.
    moving = data[12:16] == b"VP8X" and data[_FLAGS_AT] & _ANIMATED
    if moving and any(has_alpha(frame) and frame[..., -1].min() < 255 for frame in photo.frames):
        return data[:_FLAGS_AT] + bytes([data[_FLAGS_AT] | _HAS_ALPHA]) + data[_FLAGS_AT + 1 :]
    return data
