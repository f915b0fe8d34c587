"""Whether a video file stops short. FFmpeg takes the early end of most for a proper one."""

import os
import struct
from typing import BinaryIO

from hdrcli.video.containers import MATROSKA_SIGNATURE

# Other boxes are not judged, as cameras append trailers that are no boxes at all.
VITAL_BOXES = (b"moov", b"moof", b"mdat")
SEGMENT = b"\x18\x53\x80\x67"


def is_truncated(file: BinaryIO) -> bool:
    """True if some part says that it is longer than what is left of the file."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    is_matroska = file.read(4) == MATROSKA_SIGNATURE
    return (_elements_end if is_matroska else _boxes_end)(file, size) > size


def _boxes_end(file: BinaryIO, size: int) -> int:
    position = 0
    while position + 8 <= size:
        file.seek(position)
        length, kind, long_length = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\xff"))
        length = long_length if length == 1 else length
        if length < 8 or (position + length > size and kind not in VITAL_BOXES):
            break
        position += length
    return position


def _elements_end(file: BinaryIO, size: int) -> int:
    position = file.seek(0)
    while position < size:
        name, length = _read_number(file), _read_number(file)
        if not name or not length:
            break
        unknown = (1 << 7 * len(length)) - 1
        body = int.from_bytes(length) & unknown
        # A live recording leaves the lengths of its segment and clusters unknown: look inside those.
        position = file.tell() + (0 if body == unknown else body)
        if position > size or (name == SEGMENT and body != unknown):
            break
        file.seek(position)
    return position


def _read_number(file: BinaryIO) -> bytes:
    """An EBML number, whose leading zero bits count the bytes after its first."""
    first = file.read(1)
    return first + file.read(8 - first[0].bit_length()) if first.strip(b"\0") else b""
