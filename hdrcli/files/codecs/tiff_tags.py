"""A TIFF's tags: from them to `Metadata` and back. TIFF keeps its EXIF among the tags of its pixels."""

from collections.abc import Container

from hdrcli.files.metadata import exif, maker_note, photoshop
from hdrcli.files.metadata.exif import EXIF_IFD, GPS_IFD, INTEROP_IFD, MAKER_NOTE, PHOTOSHOP, XMP
from hdrcli.files.metadata.ifd import BYTE, LONG, UNDEFINED, Directory, EditableTiff, Field, Tiff
from hdrcli.files.photo import Metadata

SUBFILE_TYPE, STRIP_OFFSETS, STRIP_SIZES, SUB_IFDS, TILE_OFFSETS, TILE_SIZES = 254, 273, 279, 330, 324, 325
LAYERS = 37724
_IPTC, _ICC = 33723, 34675
_POINTER_TYPES = (13, 18)

# How the old pixels were stored, and what is stale once they change.
_STORAGE = {
    *(SUBFILE_TYPE, 255, 256, 257, 258, 259, 262, 263, 264, 265, 266, STRIP_OFFSETS, 277, 278, STRIP_SIZES),
    *(280, 281, 284, 288, 289, 290, 291, 292, 293, 317, *range(320, 348), *range(400, 436), *range(512, 560)),
    *(32995, 32996, 32997, 32998, LAYERS, 50838, 50839),
}
_SET_APART = {XMP, PHOTOSHOP, _IPTC, _ICC}


def pages(tiff: Tiff) -> list[Directory]:
    """Raises EOFError if the file ends before they, or their pixels, do."""
    directories, offset, seen = [], tiff.first, set()
    while offset and offset not in seen:
        seen.add(offset)
        directory = tiff.read(offset)
        starts = tiff.numbers(directory.get(STRIP_OFFSETS) or directory.get(TILE_OFFSETS))
        sizes = tiff.numbers(directory.get(STRIP_SIZES) or directory.get(TILE_SIZES))
        if tiff.is_cut(offset) or any(
            start + size > len(tiff.data) for start, size in zip(starts, sizes, strict=False)
        ):
            raise EOFError
        directories.append(directory)
        offset = tiff.next(offset)
    return directories


def read_metadata(tiff: Tiff, page: Directory, only: Container[int] | None = None) -> Metadata:
    """`only` limits which of the page's own tags are taken."""

    def value(tag: int) -> bytes:
        return bytes(page[tag].value) if tag in page else b""

    wanted = {
        tag: field
        for tag, field in page.items()
        if (tag in only if only else tag not in _STORAGE | _SET_APART)
    }
    result = EditableTiff(order=tiff.order)
    result.link(0, _copied(tiff, wanted, result))
    tags = bytes(result.data) if wanted else b""
    return Metadata(
        icc=value(_ICC),
        exif=tags,
        xmp=value(XMP),
        photoshop=photoshop.with_iptc(value(PHOTOSHOP), value(_IPTC)),
        dpi=exif.dpi(tags) if tags else None,
    )


def _copied(source: Tiff, directory: Directory, target: EditableTiff, depth: int = 0) -> int:
    """Adds a directory to `target`, with those of EXIF that it links to, and says where."""
    fields = {}
    for tag, field in directory.items():
        if tag in (EXIF_IFD, GPS_IFD, INTEROP_IFD):
            if depth < 2 and (linked := source.read(source.number(directory, tag))):
                fields[tag] = target.field(LONG, _copied(source, linked, target, depth + 1))
        elif field.type not in _POINTER_TYPES:
            fields[tag] = field
    offset = target.append(fields)
    if MAKER_NOTE in fields:
        position = target.read(offset)[MAKER_NOTE].position
        target.put(position, maker_note.moved(fields[MAKER_NOTE], source.order, position))
    return offset


def assemble(pages: list[tuple[Metadata, bytes]]) -> bytes:
    """One file of the pages, each given as its metadata and a TIFF of its pixels in the same byte order.

    The first page's EXIF becomes the start of the file, so that its maker note stays where it was.
    """
    file = EditableTiff(pages[0][0].exif, Tiff(pages[0][1]).order)
    previous = 0
    for metadata, data in pages:
        own: Directory = {}
        if metadata.exif:
            source = Tiff(metadata.exif)
            own = source.read(source.first)
            if previous:
                own = file.read(_copied(source, own, file))
        picture = Tiff(data)
        layout = {tag: field for tag, field in picture.read(picture.first).items() if tag in _STORAGE}
        shift = file.store(data)
        layout[STRIP_OFFSETS] = file.field(
            LONG, *(start + shift for start in picture.numbers(layout[STRIP_OFFSETS]))
        )
        kept = {tag: field for tag, field in own.items() if tag not in _STORAGE | _SET_APART}
        offset = file.append(kept | _set_apart(metadata, file) | layout)
        file.link(previous, offset)
        previous = offset
    return bytes(file.data)


def _set_apart(metadata: Metadata, file: Tiff) -> Directory:
    records = photoshop.iptc(metadata.photoshop)
    values = {
        XMP: (BYTE, metadata.xmp),
        PHOTOSHOP: (BYTE, photoshop.without_iptc(metadata.photoshop)),
        _IPTC: (UNDEFINED, records),
        _ICC: (UNDEFINED, metadata.profile),
    }
    return {tag: Field(kind, len(value), value) for tag, (kind, value) in values.items() if value}
