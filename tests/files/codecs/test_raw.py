import io

import numpy as np
import pytest
import tifffile
from PIL import Image

from hdrcli.errors import ImageError
from hdrcli.files import formats
from hdrcli.files.codecs import boxes, raw
from hdrcli.files.metadata import tree
from hdrcli.files.metadata.ifd import Tiff
from hdrcli.files.metadata.tags import Tag
from hdrcli.files.read import read_photo


@pytest.fixture(scope="module")
def maker_note(camera_exif):
    tiff = Tiff(camera_exif())
    return tiff.read(tiff.number(tiff.read(tiff.first), Tag.EXIF_IFD))[Tag.MAKER_NOTE]


@pytest.fixture(scope="module")
def dng(maker_note):
    """A 96×64 sensor, turned, behind a small preview."""
    note = b"II" + maker_note.position.to_bytes(4) + maker_note.value
    private = b"Adobe\0MakN" + len(note).to_bytes(4) + note
    tags = [
        (50706, "B", 4, b"\1\4\0\0"),
        (271, "s", 0, "Canon"),
        (274, "H", 1, 6),
        (50740, "B", len(private), private),
    ]
    mosaic = [(33421, "H", 2, (2, 2)), (33422, "B", 4, b"\0\1\1\2"), (50717, "H", 1, 4095)]
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(np.zeros((8, 12, 3), np.uint8), subfiletype=1, subifds=1, extratags=tags, metadata=None)
        ramp = np.linspace(0, 4000, 64 * 96).astype(np.uint16).reshape(64, 96)
        writer.write(ramp, photometric="cfa", extratags=mosaic, metadata=None)
    return file.getvalue()


def test_the_sensor_is_developed_not_the_preview(dng, rewrite):
    photo = read_photo(dng)
    assert (photo.format, photo.frames[0].shape, photo.frames[0].dtype) == (
        formats.RAW,
        (96, 64, 3),
        np.uint16,
    )
    assert len(np.unique(photo.frames[0])) > 2_000
    data, warnings = rewrite(photo, "jpeg")
    tags = Image.open(io.BytesIO(data)).getexif()
    assert (tags[271], tags[274], 50706 in tags, warnings) == ("Canon", 1, False, [])
    with pytest.raises(ImageError, match="cannot be written"):
        rewrite(photo)


def test_the_maker_note_is_moved_whole(dng, rewrite, program):
    assert (
        program("exiftool", "-s3", "-OwnerName", "-Warning", "-", input=rewrite(dng, "jpeg")[0]) == b"Ansel\n"
    )


def test_a_truncated_raw_is_refused(dng):
    with pytest.raises(ImageError, match="camera raw file is truncated"):
        read_photo(dng[:-2])


def test_cr3_directories_become_one_exif(camera_exif):
    source = Tiff(camera_exif())
    tags = tree.read(source, source.read(source.first))
    parts = {b"CMT1": tree.Tags(tags.fields, {}), b"CMT4": tags.children[Tag.GPS_IFD]}
    stored = (boxes.pack(kind, tree.to_exif(part, "<")) for kind, part in parts.items())
    data = boxes.pack(b"ftyp", b"crx ") + boxes.pack(b"moov", boxes.pack(b"uuid", bytes(16), *stored))
    found = Image.Exif()
    found.load(raw._metadata(data)[0].exif)
    assert (found[271], found.get_ifd(Tag.GPS_IFD)[1]) == ("Canon", "N")
