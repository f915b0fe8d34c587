"""PNG, through imagecodecs, since Pillow cuts 16-bit colour to 8 bits."""

import struct

import imagecodecs
import numpy as np

from hdrcli.files.codecs import png_chunks
from hdrcli.files.formats import PNG
from hdrcli.files.photo import Admit, Coding, Photo
from hdrcli.files.pixels import squeezed


def holds(photo: Photo) -> set[str]:
    return {"icc", "exif", "xmp", "photoshop", "dpi", "comments"}


def decode(data: bytes, admit: Admit) -> Photo:
    width, height, bits, colour_type = struct.unpack_from(">IIBB", data, 16)
    admit(width * height)
    chunks = png_chunks.split(data)
    metadata, warnings = png_chunks.read_metadata(chunks, grey=not colour_type & 2)
    essential = [chunk for chunk in chunks if chunk[0][:1].isupper() or chunk[0] == b"tRNS"]
    pixels = np.atleast_3d(imagecodecs.png_decode(png_chunks.join(essential)))
    return Photo([pixels], PNG, metadata, Coding(bits=max(bits, 8)), warnings=warnings)


def encode(photo: Photo) -> bytes:
    header, *rest = png_chunks.split(imagecodecs.png_encode(squeezed(photo.frames[0])))
    return png_chunks.join([header, *png_chunks.write_metadata(photo.metadata), *rest])
