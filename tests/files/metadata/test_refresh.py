"""Metadata through whole files, as exiftool sees it."""

import io
import struct
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from hdrcli.files.read import read_photo

WITH_EXIF = ["jpeg", "png", "tiff", "webp", "avif", "jxl", "heic"]
LATITUDE = (2_971_234).to_bytes(4, "little"), (2_971_234).to_bytes(4, "big"), b"48,51.49"


def resource(number, value):
    return b"8BIM" + struct.pack(">HHI", number, 0, len(value)) + value + bytes(len(value) % 2)


@pytest.fixture(scope="module")
def camera_jpeg(picture, saved, camera_exif, packet):
    def make(order="<"):
        xmp = packet(
            'tiff:Orientation="6" exif:GPSLatitude="48,51.49N" xmp:Rating="4"',
            "<drone:GpsLongitude>48,51.49</drone:GpsLongitude><exif:PixelXDimension>56</exif:PixelXDimension>"
            "<xmp:Thumbnails>OLD PICTURE</xmp:Thumbnails><xmp:Label>Été &amp; co</xmp:Label>",
        )
        resources = (
            b"Photoshop 3.0\0" + resource(0x404, b"\x1c\x02\x50\0\x05Ansel") + resource(0x40C, b"OLD PICTURE")
        )
        return saved(
            picture(),
            "JPEG",
            exif=b"Exif\0\0" + camera_exif(order, orientation=6),
            xmp=xmp,
            dpi=(300, 300),
            comment=b"A note",
            extra=b"\xff\xed" + (len(resources) + 2).to_bytes(2) + resources,
        )

    return make


@pytest.fixture
def tags_of(exiftool, tmp_path):
    def read(files):
        paths = [tmp_path / str(index) for index in range(len(files))]
        for path, data in zip(paths, files, strict=True):
            path.write_bytes(data)
        return exiftool(*paths)

    return read


@pytest.mark.parametrize("order", "<>")
def test_tags_survive_every_format_and_the_way_back(camera_jpeg, rewrite, tags_of, order):
    there = [rewrite(camera_jpeg(order), format)[0] for format in WITH_EXIF]
    again = [rewrite(data)[0] for data in there]
    back = [rewrite(data, "jpeg")[0] for data in again]
    for format, tags in zip(WITH_EXIF * 3, tags_of(there + again + back), strict=True):
        expected = {
            "IFD0:Make": "Canon",
            "Canon:OwnerName": "Ansel",
            "Canon:CanonImageType": "IMG:Test JPEG",
            "GPS:GPSLatitudeRef": "N",
            "XMP-xmp:Rating": 4,
            "XMP-xmp:Label": "Été & co",
            "IFD0:Orientation": 1,
            "XMP-tiff:Orientation": 1,
            "ExifTool:Warning": None,
            "ExifIFD:ExifImageWidth": 40,
            "ExifIFD:ExifImageHeight": 56,
            "XMP-exif:ExifImageWidth": 40,
            "IPTC:By-line": "Ansel" if format in ("jpeg", "png", "tiff") else None,
        }
        assert {name: tags.get(name) for name in expected} == expected, format
        assert {
            tags.get("JFIF:XResolution"),
            tags.get("IFD0:XResolution"),
            tags.get("PNG-pHYs:PixelsPerUnitX"),
        } & {300, 11_811}


@pytest.mark.parametrize(
    ("format", "lost"),
    [
        ("jpeg", None),
        ("png", None),
        ("tiff", "TIFF: comments"),
        ("webp", "WebP: IPTC and Photoshop data, comments"),
        ("pnm", "PNM: EXIF, XMP, IPTC and Photoshop data, resolution"),
    ],
)
def test_what_a_format_cannot_hold_is_named(camera_jpeg, rewrite, format, lost):
    assert rewrite(camera_jpeg(), format)[1] == ([f"not kept in {lost}"] if lost else [])
    assert rewrite(camera_jpeg(), format, strip=True)[1] == []


@pytest.mark.parametrize("format", [*WITH_EXIF, "gif"])
def test_private_bytes_are_gone_not_just_unlinked(camera_jpeg, rewrite, format):
    data = rewrite(camera_jpeg(), format)[0]
    assert b"OLD PICTURE" not in data
    assert any(mark in data for mark in LATITUDE)
    for order in "<>":
        data = rewrite(camera_jpeg(order), format, strip_gps=True)[0]
        assert not any(mark in data for mark in LATITUDE)
        assert b"Rating" in data
    stripped = rewrite(camera_jpeg(), format, strip=True)[0]
    assert not any(mark in stripped for mark in (*LATITUDE, b"Canon", b"Ansel", b"Rating", b"A note"))


def test_strip_gps_keeps_the_rest(camera_jpeg, rewrite, tags_of):
    for tags in tags_of([rewrite(camera_jpeg(), format, strip_gps=True)[0] for format in WITH_EXIF]):
        assert not [name for name in tags if "gps" in name.lower()]
        assert (tags["Canon:OwnerName"], tags.get("ExifTool:Warning")) == ("Ansel", None)


def test_the_thumbnail_shows_the_new_picture(camera_jpeg, rewrite, program, distance):
    blue = np.full((400, 200, 3), (0, 0, 255), np.uint8)
    data = rewrite(replace(read_photo(camera_jpeg()), frames=[blue]))[0]
    thumbnail = Image.open(io.BytesIO(program("exiftool", "-b", "-ThumbnailImage", "-", input=data)))
    assert distance(thumbnail, blue[:160, :80]) < 2


def test_png_text_is_kept_but_not_imagemagicks_copy_of_the_position(picture, saved, rewrite, camera_exif):
    text, tags = PngImagePlugin.PngInfo(), b"Exif\0\0" + camera_exif()
    text.add_text("Title", "Dawn", zip=True)
    text.add_itxt("Author", "Åsa 写真", lang="sv")
    for key in "exif:GPSLatitude", "xmp:GPSLatitude", "drone-dji:Longitude", "xmp:Orientation":
        text.add_text(key, "48,51.49")
    text.add_text("Raw profile type exif", f"\nexif\n{len(tags):8}\n{tags.hex(chr(10), -36)}\n", zip=True)
    data = saved(picture(), "PNG", pnginfo=text)
    result = Image.open(io.BytesIO(rewrite(data, strip_gps=True)[0]))
    assert result.text == {"Title": "Dawn", "Author": "Åsa 写真"}
    assert dict(result.getexif()).keys() == {271, 274, 34665}
    assert Image.open(io.BytesIO(rewrite(data)[0])).text["exif:GPSLatitude"] == "48,51.49"
    assert rewrite(data, "jpeg")[1] == ["not kept in JPEG: PNG text"]


def test_xmp_too_large_for_one_jpeg_segment(picture, saved, rewrite, packet, tags_of):
    long = "x" * 100_000
    webp = saved(
        picture(),
        "WEBP",
        xmp=packet('xmp:Rating="4"', f"<xmp:Label>{long}</xmp:Label><exif:GPSAltitude>7</exif:GPSAltitude>"),
    )
    jpeg = rewrite(webp, "jpeg")[0]
    assert b"Rating" in Image.open(io.BytesIO(jpeg)).info["xmp"]
    for tags in tags_of([jpeg, rewrite(jpeg, strip_gps=True)[0], rewrite(jpeg, "png")[0]]):
        assert (tags["XMP-xmp:Rating"], tags["XMP-xmp:Label"], tags.get("ExifTool:Warning")) == (
            4,
            long,
            None,
        )


def test_damaged_metadata_is_left_out_with_a_warning(picture, saved, rewrite):
    data = saved(picture(), "JPEG", exif=b"Exif\0\0rubbish", xmp=b"<a exif:GPSLatitude='48,51.49'")
    result, warnings = rewrite(data, strip_gps=True)
    assert warnings == ["its EXIF is damaged, and was left out", "its XMP is damaged, and was left out"]
    assert b"48,51.49" not in result


def test_ill_formed_xmp_stays_unless_it_would_mislead(picture, saved, rewrite, packet):
    for orientation, kept in ((1, True), (6, False)):
        xmp = packet(f'tiff:Orientation="{orientation}" unbound:Caption="Dawn"')
        data, warnings = rewrite(saved(picture(), "JPEG", xmp=xmp))
        assert (xmp in data, not warnings) == (kept, kept)
