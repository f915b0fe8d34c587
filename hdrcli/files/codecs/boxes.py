"""The nested boxes that AVIF, HEIC, JPEG XL and Canon's CR3 are made of."""

from collections.abc import Iterator

from hdrcli.files.codecs import truncated
from hdrcli.files.formats import Format


def _spans(data: bytes | memoryview) -> Iterator[tuple[bytes, int, int]]:
    at = 0
    while at + 8 <= len(data):
        size, kind, start = int.from_bytes(data[at : at + 4]), bytes(data[at + 4 : at + 8]), at + 8
        if size == 1:
            size, start = int.from_bytes(data[start : start + 8]), start + 8
        end = max(start, at + size) if size else len(data)
        yield kind, start, end
        at = end


def split(data: bytes | memoryview) -> list[tuple[bytes, memoryview]]:
    """The kind and payload of each box."""
    return [(kind, memoryview(data)[start:end]) for kind, start, end in _spans(data)]


def find(data: bytes | memoryview, *path: bytes) -> memoryview:
    """The payload of the first box of a kind, inside the first of the kind before; empty if there is none."""
    view = memoryview(data)
    for wanted in path:
        view = next((view[start:end] for kind, start, end in _spans(view) if kind == wanted), view[:0])
    return view


def pack(kind: bytes, *payload: bytes | memoryview) -> bytes:
    return b"".join([(8 + sum(map(len, payload))).to_bytes(4), kind, *payload])


def check_whole(data: bytes, format: Format) -> None:
    """Some decoders fill in what is missing, and succeed."""
    if any(end > len(data) and kind in (b"meta", b"mdat", b"moov") for kind, _, end in _spans(data)):
        raise truncated(format)


def exif_of(payload: bytes | memoryview) -> bytes:
    """These formats start EXIF with the offset of its header."""
    return bytes(payload[4 + int.from_bytes(payload[:4]) :])
