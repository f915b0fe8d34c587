import numpy as np
import pytest
from PIL import Image, ImageCms

from hdrcli.arrays import from_unit, to_unit
from hdrcli.files import inks

AMOUNTS = np.random.default_rng(0).uniform(-0.1, 1.1, (200, 300, 4))


@pytest.fixture
def printed(program, samples, tmp_path):
    """A CMYK JPEG with the press profile of libvips."""
    program(
        "vips", "icc_transform", samples / "rocket.jpg", tmp_path / "a.jpg", "cmyk", "--input-profile=srgb"
    )
    return Image.open(tmp_path / "a.jpg")


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_the_table_gives_what_the_colour_engine_does(printed, monkeypatch, dtype):
    amounts, profile = from_unit(AMOUNTS, dtype), printed.info["icc_profile"]
    monkeypatch.setattr(inks, "BAND_PIXELS", 10_000)
    quick = inks.to_srgb(amounts, profile)
    monkeypatch.setattr(inks, "has_kernel", lambda: False)
    slow = inks.to_srgb(amounts, profile)
    assert quick.dtype == slow.dtype == dtype
    assert abs(to_unit(quick) - to_unit(slow)).max() < 1.01 / 255


def test_the_command_gives_what_pillow_does(printed, hdrcli, tmp_path):
    hdrcli("adjust", "a.jpg", "-o", "a.png")
    (tmp_path / "press.icc").write_bytes(printed.info["icc_profile"])
    srgb = ImageCms.createProfile("sRGB")
    expected = ImageCms.profileToProfile(printed, str(tmp_path / "press.icc"), srgb, outputMode="RGB")
    assert abs(np.asarray(Image.open(tmp_path / "a.png"), int) - expected).max() <= 2
