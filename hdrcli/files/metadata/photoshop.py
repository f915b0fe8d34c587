"""Photoshop's image resources, the usual home of IPTC."""

import struct
from collections.abc import Iterator

_IPTC = 0x0404
# Thumbnails, and second copies of the profile, EXIF and XMP, which would contradict the real ones.
_STALE = (0x0409, 0x040C, 0x040F, 0x0422, 0x0423, 0x0424)


def _resources(data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """The number, value and whole record of each resource, up to the first that is damaged."""
    at = 0
    while at + 12 <= len(data) and data[at : at + 4].isalnum():
        start = at + 6 + (data[at + 6] + 2) // 2 * 2 + 4
        end = start + int.from_bytes(data[start - 4 : start])
        if end > len(data):
            return
        padding = (end - start) % 2
        yield int.from_bytes(data[at + 4 : at + 6]), data[start:end], data[at:end] + bytes(padding)
        at = end + padding


def refreshed(data: bytes) -> bytes:
    return b"".join(record for number, _, record in _resources(data) if number not in _STALE)


def iptc(data: bytes) -> bytes:
    return b"".join(value for number, value, _ in _resources(data) if number == _IPTC)


def without_iptc(data: bytes) -> bytes:
    return b"".join(record for number, _, record in _resources(data) if number != _IPTC)


def with_iptc(data: bytes, records: bytes) -> bytes:
    """For formats that store IPTC apart."""
    if not records:
        return data
    header = struct.pack(">4sHHI", b"8BIM", _IPTC, 0, len(records))
    return without_iptc(data) + header + records + bytes(len(records) % 2)
