"""The items of an AVIF file: its picture's properties, and its EXIF and XMP.

Pillow rewrites EXIF, which breaks maker notes, and imagecodecs knows of pixels only.
"""

import io
import struct
from collections.abc import Iterator

from hdrcli.files.codecs import boxes
from hdrcli.files.photo import Metadata

_XMP_TYPE = b"application/rdf+xml\0"


class _Reader(io.BytesIO):
    def number(self, size: int) -> int:
        if len(data := self.read(size)) < size:
            raise ValueError("a box ends early")
        return int.from_bytes(data)


class Items:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._meta = boxes.find(data, b"meta")[4:]
        self._primary = int.from_bytes(boxes.find(self._meta, b"pitm")[4:])
        self.all_properties = boxes.split(boxes.find(self._meta, b"iprp", b"ipco"))

    def properties(self) -> list[tuple[bytes, memoryview]]:
        """Those of the main picture, in the order that they apply."""
        numbers = dict(self._associations()).get(self._primary, [])
        return [self.all_properties[number - 1] for number in numbers if number]

    def _associations(self) -> Iterator[tuple[int, list[int]]]:
        reader = _Reader(boxes.find(self._meta, b"iprp", b"ipma") or bytes(8))
        version, size = reader.number(1), 1 + reader.number(3) % 2
        for _ in range(reader.number(4)):
            item, count = reader.number(4 if version else 2), reader.number(1)
            yield item, [reader.number(size) % 2 ** (8 * size - 1) for _ in range(count)]

    def _contents(self) -> Iterator[tuple[int, list[memoryview]]]:
        reader = _Reader(boxes.find(self._meta, b"iloc") or bytes(8))
        version = reader.number(4) >> 24
        (offset_size, length_size), (base_size, index_size) = (divmod(size, 16) for size in reader.read(2))
        id_size = 4 if version == 2 else 2
        for _ in range(reader.number(id_size)):
            item, inline = reader.number(id_size), version and reader.number(2) % 16
            source = boxes.find(self._meta, b"idat") if inline else memoryview(self._data)
            reader.read(2)
            base, extents = reader.number(base_size), []
            for _ in range(reader.number(2) if length_size else 0):
                reader.read(index_size if version else 0)
                start = base + reader.number(offset_size)
                extents.append(source[start : start + reader.number(length_size)])
            yield item, extents

    def _descriptions(self) -> list[tuple[bytes, memoryview]]:
        listing = boxes.find(self._meta, b"iinf")
        return boxes.split(listing[8 if listing and listing[0] else 6 :])

    def content(self, kind: bytes) -> bytes:
        """That of the first item of a kind, such as `Exif`; nothing if there is none."""
        for _, description in self._descriptions():
            id_size = 4 if description[0] > 2 else 2
            if description[6 + id_size : 10 + id_size] == kind:
                item = int.from_bytes(description[4 : 4 + id_size])
                return b"".join(dict(self._contents()).get(item, [])[:16])
        return b""

    def with_metadata(self, metadata: Metadata) -> bytes:
        """The file with these added. It must be a still that libavif has just written, with none."""
        parts = dict(boxes.split(self._meta))
        contents = {item: b"".join(extents) for item, extents in self._contents()}
        descriptions = [boxes.pack(*box) for box in self._descriptions()]
        references = [parts.get(b"iref", bytes(4))]
        for kind, extra, content in (
            (b"Exif", b"", metadata.exif and bytes(4) + metadata.exif),
            (b"mime", _XMP_TYPE, metadata.xmp),
        ):
            if content:
                item = max(contents) + 1
                contents[item] = content
                descriptions.append(boxes.pack(b"infe", struct.pack(">B3xH2x4sx", 2, item, kind), extra))
                references.append(boxes.pack(b"cdsc", struct.pack(">3H", item, 1, self._primary)))

        properties = boxes.find(self._meta, b"iprp", b"ipco")
        profile, associations = b"", bytearray(boxes.find(self._meta, b"iprp", b"ipma"))
        if metadata.profile:  # the main picture's list comes first: its length is at 10
            profile = boxes.pack(b"colr", b"prof", metadata.profile)
            associations.insert(11 + associations[10], len(self.all_properties) + 1)
            associations[10] += 1

        def head(start: int) -> bytes:
            locations = struct.pack(">4xBxH", 0x44, len(contents))
            for item, content in contents.items():
                locations += struct.pack(">H2xHII", item, 1, start, len(content))
                start += len(content)
            return boxes.pack(b"ftyp", boxes.find(self._data, b"ftyp")) + boxes.pack(
                b"meta",
                bytes(4),
                *(boxes.pack(kind, parts[kind]) for kind in (b"hdlr", b"pitm")),
                boxes.pack(b"iloc", locations),
                boxes.pack(b"iinf", struct.pack(">4xH", len(descriptions)), *descriptions),
                boxes.pack(b"iref", *references) if len(contents) > 1 else b"",
                boxes.pack(
                    b"iprp",
                    boxes.pack(b"ipco", properties, profile),
                    boxes.pack(b"ipma", bytes(associations)),
                ),
            )

        return head(len(head(0)) + 8) + boxes.pack(b"mdat", *contents.values())
