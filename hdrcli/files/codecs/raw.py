"""Camera raw files, developed by LibRaw through rawpy."""

import io
from dataclasses import replace
from typing import Any

import numpy as np

from hdrcli.errors import ImageError
from hdrcli.files.codecs import boxes, jpeg_segments, require, tiff_tags, truncated
from hdrcli.files.formats import RAW
from hdrcli.files.metadata import exif
from hdrcli.files.metadata.ifd import LONG, EditableTiff, Tiff
from hdrcli.files.photo import Admit, Coding, Metadata, Photo

# Of the first directory, which describes the sensor's data: description, make, model, orientation, software,
# date, artist, rating, copyright and the links to EXIF and GPS.
_DESCRIPTIVE = {270, 271, 272, 274, 305, 306, 315, 18246, 33432, exif.EXIF_IFD, exif.GPS_IFD}


def decode(data: bytes, admit: Admit) -> Photo:
    rawpy = require("rawpy", "rawpy", RAW)
    try:
        with rawpy.RawPy() as raw:
            raw.open_buffer(io.BytesIO(data))
            admit(raw.sizes.raw_width * raw.sizes.raw_height)
            raw.unpack()
            metadata = _metadata(data, raw, rawpy)
            pixels = np.atleast_3d(raw.postprocess(use_camera_wb=True, output_bps=16))
    except rawpy.LibRawFileUnsupportedError as error:
        raise ImageError("it is not a raw file that LibRaw knows; convert it to DNG first") from error
    except (rawpy.LibRawIOError, rawpy.LibRawDataError) as error:
        raise truncated(RAW) from error

    # The profile is that of the camera's preview, and the pixels are sRGB whatever the camera was set to.
    tags = exif.as_srgb(metadata.exif) if exif.is_readable(metadata.exif) else b""
    photo = Photo(
        [pixels], RAW, replace(metadata, icc=b"", exif=tags, blocks=()), Coding(bits=16), turned=True
    )
    return photo


def _metadata(data: bytes, raw: Any, rawpy: Any) -> Metadata:
    if data[4:8] == b"ftyp":
        return _cr3_metadata(data)
    if data[:2] in (b"II", b"MM") and data[2:4] != b"U\0":  # Olympus changes only TIFF's magic number
        tiff = Tiff((b"II*\0" if data[:2] == b"II" else b"MM\0*") + data[4:])
        return tiff_tags.read_metadata(tiff, tiff.read(tiff.first), _DESCRIPTIVE)
    try:
        preview = raw.extract_thumb()
    except rawpy.LibRawError:
        return Metadata()
    if preview.format != rawpy.ThumbFormat.JPEG:
        return Metadata()
    return jpeg_segments.read_metadata(jpeg_segments.header(preview.data)[0])


def _cr3_metadata(data: bytes) -> Metadata:
    """Canon stores each of EXIF's directories as a TIFF of its own."""
    parts = {
        kind: Tiff(bytes(body))
        for kind, body in boxes.split(boxes.find(data, b"moov", b"uuid")[16:])
        if kind.startswith(b"CMT")
    }
    if b"CMT1" not in parts:
        return Metadata()
    directories = {kind: part.read(part.first) for kind, part in parts.items()}
    result = EditableTiff(order=parts[b"CMT1"].order)
    main = {tag: field for tag, field in directories[b"CMT1"].items() if tag in _DESCRIPTIVE}
    for tag, kind in ((exif.EXIF_IFD, b"CMT2"), (exif.GPS_IFD, b"CMT4")):
        main.pop(tag, None)
        if directories.get(kind):
            main[tag] = result.field(LONG, result.append(directories[kind]))
    result.link(0, result.append(main))
    return Metadata(exif=bytes(result.data))
