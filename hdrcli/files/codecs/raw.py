"""Camera raw files, developed by LibRaw through rawpy."""

import io
from dataclasses import replace
from typing import Any

import numpy as np

from hdrcli.errors import ImageError
from hdrcli.files.codecs import boxes, jpeg_segments, require, tiff_tags, truncated
from hdrcli.files.formats import RAW
from hdrcli.files.metadata import exif, tree
from hdrcli.files.metadata.ifd import UNDEFINED, Field, Tiff
from hdrcli.files.metadata.tags import Tag
from hdrcli.files.photo import Admit, Coding, Metadata, Photo

# The first directory is mostly about the sensor's data. These are about the photo: description, make, model,
# orientation, software, date, artist, rating and copyright.
_DESCRIPTIVE = (270, 271, 272, 274, 305, 306, 315, 18246, 33432)
_MAX_MAKER_NOTE = 60_000  # few programs read EXIF that overflows a JPEG segment


def decode(data: bytes, admit: Admit) -> Photo:
    rawpy = require("rawpy", "rawpy", RAW)
    described = _metadata(data)
    try:
        with rawpy.RawPy() as raw:
            raw.open_buffer(io.BytesIO(data))
            admit(raw.sizes.raw_width * raw.sizes.raw_height)
            raw.unpack()
            pixels = np.atleast_3d(raw.postprocess(use_camera_wb=True, output_bps=16))
            metadata, warnings = described or (_preview_metadata(raw, rawpy), ())
    except rawpy.LibRawFileUnsupportedError as error:
        raise ImageError(
            "it is damaged, or not a raw file that LibRaw knows; try converting it to DNG"
        ) from error
    except (rawpy.LibRawIOError, rawpy.LibRawDataError) as error:
        raise truncated(RAW) from error
    # The pixels are sRGB, whatever the camera was set to.
    tags = exif.as_srgb(metadata.exif) if exif.is_readable(metadata.exif) else b""
    metadata = replace(metadata, icc=b"", exif=tags, blocks=())
    return Photo([pixels], RAW, metadata, Coding(bits=16), warnings=warnings, turned=True)


def _metadata(data: bytes) -> tuple[Metadata, tuple[str, ...]] | None:
    """For the raw formats that are built of TIFF's directories. Refuses a truncated one."""
    if data[4:8] == b"ftyp":
        boxes.check_whole(data, RAW)
        tiff, tags = _cr3_tags(data)
        metadata = Metadata()
    elif data[:4] in (b"II*\0", b"MM\0*", b"IIRO", b"IIRS", b"MMOR"):  # Olympus has its own magic numbers
        tiff = Tiff((b"II*\0" if data[:2] == b"II" else b"MM\0*") + data[4:])
        main, *_ = tiff_tags.directories(tiff, RAW)
        tags, metadata = tree.read(tiff, main), tiff_tags.read_set_apart(main)
        if note := _dng_maker_note(main.get(Tag.DNG_PRIVATE_DATA), tiff.order):
            tags.children.setdefault(Tag.EXIF_IFD, tree.Tags({}, {})).fields.setdefault(Tag.MAKER_NOTE, note)
    else:
        return None
    tags = tags._replace(fields={tag: field for tag, field in tags.fields.items() if tag in _DESCRIPTIVE})
    details, warnings = tags.children.get(Tag.EXIF_IFD, tree.Tags({}, {})).fields, []
    if Tag.MAKER_NOTE in details and len(details[Tag.MAKER_NOTE].value) > _MAX_MAKER_NOTE:
        del details[Tag.MAKER_NOTE]
        warnings.append("its maker note is too large for EXIF, and was left out")
    return replace(metadata, exif=tree.to_exif(tags, tiff.order)), tuple(warnings)


def _dng_maker_note(private: Field | None, order: str) -> Field | None:
    """Adobe's converter keeps it behind a size, a byte order and its old position."""
    data = bytes(private.value) if private else b""
    if not data.startswith(b"Adobe\0MakN") or data[14:16] != (b"II" if order == "<" else b"MM"):
        return None
    note = data[20 : 14 + int.from_bytes(data[10:14])]
    return Field(UNDEFINED, len(note), note, int.from_bytes(data[16:20]))


def _cr3_tags(data: bytes) -> tuple[Tiff, tree.Tags]:
    """Canon stores each of EXIF's directories, and the maker note, as a TIFF of its own."""
    stored = dict(boxes.split(boxes.find(data, b"moov", b"uuid")[16:]))
    parts = {kind: Tiff(bytes(body)) for kind, body in stored.items() if kind.startswith(b"CMT")}
    tags = {kind: tree.read(part, part.read(part.first)) for kind, part in parts.items()}
    if b"CMT2" in tags and b"CMT3" in tags:
        note = stored[b"CMT3"][8:]
        tags[b"CMT2"].fields[Tag.MAKER_NOTE] = Field(UNDEFINED, len(note), note, 8)
    for tag, kind in ((Tag.EXIF_IFD, b"CMT2"), (Tag.GPS_IFD, b"CMT4")):
        if kind in tags:
            tags[b"CMT1"].children[tag] = tags[kind]
    return parts[b"CMT1"], tags[b"CMT1"]


def _preview_metadata(raw: Any, rawpy: Any) -> Metadata:
    """Fujifilm and Panasonic keep their EXIF in the preview."""
    try:
        preview = raw.extract_thumb()
    except rawpy.LibRawError:
        return Metadata()
    if preview.format != rawpy.ThumbFormat.JPEG:
        return Metadata()
    return jpeg_segments.read_metadata(jpeg_segments.header(preview.data)[0])
