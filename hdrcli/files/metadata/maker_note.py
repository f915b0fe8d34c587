"""Moving a maker note, for the one case where it cannot stay: out of a TIFF or raw file."""

import struct

from hdrcli.files.metadata.ifd import Field, Tiff

_HEADER_SIZES = (0, 6, 8, 10, 12, 14, 20)  # what makers put before the note's directory
_CANON_FOOTER = 8


def moved(note: Field, order: str, position: int) -> bytes:
    """The note's bytes for a new position.

    Offsets that count from the start of the file are shifted. They are known by the first value's, which
    points just past the note's directory. Notes that count from their own start need nothing.
    """
    header = b"II*\0\0\0\0\0" if order == "<" else b"MM\0*\0\0\0\0"
    if len(note.value) < 16:
        return bytes(note.value)
    tiff = Tiff(header + note.value)
    data, shift = bytearray(tiff.data), position - note.position
    for size in _HEADER_SIZES:
        entries = tiff.entries(len(header) + size)
        linked = {at: entry[3] for at in entries if (entry := tiff.entry(at))[4] > 4}
        inside = {at: start for at, start in linked.items() if 0 <= start - note.position < len(note.value)}
        if inside and 0 <= min(inside.values()) - note.position - (entries.stop - len(header)) <= 12:
            for at, start in inside.items():
                struct.pack_into(order + "I", data, at + 8, start + shift)
            if data[-_CANON_FOOTER:] == header[:4] + struct.pack(order + "I", note.position):
                struct.pack_into(order + "I", data, len(data) - 4, position)
            break
    return bytes(data[len(header) :])
