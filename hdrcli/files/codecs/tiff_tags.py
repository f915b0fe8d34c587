"""A TIFF's tags: from them to `Metadata` and back. TIFF keeps its EXIF among the tags of its pixels."""

from dataclasses import replace

from hdrcli.files.metadata import exif, photoshop, tree
from hdrcli.files.metadata.exif import PHOTOSHOP, XMP
from hdrcli.files.metadata.ifd import BYTE, LONG, UNDEFINED, Directory, EditableTiff, Field, Tiff
from hdrcli.files.photo import Metadata

SUBFILE_TYPE, STRIP_OFFSETS, STRIP_SIZES, SUB_IFDS, TILE_OFFSETS, TILE_SIZES = 254, 273, 279, 330, 324, 325
LAYERS = 37724
_IPTC, _ICC = 33723, 34675

# How the old pixels were stored, and what is stale once they change.
_STORAGE = {
    *(SUBFILE_TYPE, 255, 256, 257, 258, 259, 262, 263, 264, 265, 266, STRIP_OFFSETS, 277, 278, STRIP_SIZES),
    *(280, 281, 284, 288, 289, 290, 291, 292, 293, 317, *range(320, 348), *range(400, 436), *range(512, 560)),
    *(32995, 32996, 32997, 32998, LAYERS, 50838, 50839),
}
_SET_APART = (_ICC, XMP, PHOTOSHOP, _IPTC)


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


def read_set_apart(page: Directory) -> Metadata:
    """What other formats store apart from EXIF."""
    icc, xmp, resources, iptc = (bytes(page[tag].value) if tag in page else b"" for tag in _SET_APART)
    return Metadata(icc=icc, xmp=xmp, photoshop=photoshop.with_iptc(resources, iptc))


def _descriptive(page: Directory) -> Directory:
    return {tag: field for tag, field in page.items() if tag not in _STORAGE and tag not in _SET_APART}


def read_metadata(tiff: Tiff, page: Directory) -> Metadata:
    tags = tree.to_exif(tree.read(tiff, _descriptive(page)), tiff.order)
    return replace(read_set_apart(page), exif=tags, dpi=exif.dpi(tags))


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
            own = _descriptive(source.read(source.first))
            if previous:
                own = file.read(tree.append(tree.read(source, own), file))
        picture = Tiff(data)
        layout = {tag: field for tag, field in picture.read(picture.first).items() if tag in _STORAGE}
        shift = file.store(data)
        layout[STRIP_OFFSETS] = file.field(
            LONG, *(start + shift for start in picture.numbers(layout[STRIP_OFFSETS]))
        )
        offset = file.append(own | _set_apart(metadata) | layout)
        file.link(previous, offset)
        previous = offset
    return bytes(file.data)


def _set_apart(metadata: Metadata) -> Directory:
    values = {
        _ICC: (UNDEFINED, metadata.profile),
        XMP: (BYTE, metadata.xmp),
        PHOTOSHOP: (BYTE, photoshop.without_iptc(metadata.photoshop)),
        _IPTC: (UNDEFINED, photoshop.iptc(metadata.photoshop)),
    }
    return {tag: Field(kind, len(value), value) for tag, (kind, value) in values.items() if value}
