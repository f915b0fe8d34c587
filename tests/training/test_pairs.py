from pathlib import Path

import pytest
from PIL import Image, PngImagePlugin

from hdrcli.errors import ImageError
from hdrcli.training.pairs import match_by_stem, read_pair


def listing(folder, *names):
    return {Path(name): Path(folder, name) for name in names}


def test_suffix_case_and_accent_form_do_not_count_and_the_rest_is_named():
    pairs, unmatched = match_by_stem(
        listing(
            "in", "IMG_1.JPG", "cafe\u0301.png", "a.1.jpg", "x/2.jpg", "twice.jpg", "twice.png", "lone.jpg"
        ),
        listing("out", "img_1.tif", "caf\u00e9.jpg", "a.1.png", "x/2.jpg", "twice.jpg", "y/2.jpg"),
    )
    assert [target.as_posix() for _, target in pairs] == [
        "out/a.1.png",
        "out/caf\u00e9.jpg",
        "out/img_1.tif",
        "out/x/2.jpg",
    ]
    assert [line.partition(":")[0] for line in unmatched] == [
        "in/lone.jpg",
        "in/twice.jpg, in/twice.png, out/twice.jpg",
        "out/y/2.jpg",
    ]


@pytest.mark.parametrize(
    ("size", "fits"), [((100, 67), True), ((20, 13), True), ((200, 200), False), ((200, 300), False)]
)
def test_a_target_may_be_resized_but_not_cropped_or_turned(tmp_path, size, fits):
    Image.new("RGB", (300, 200)).save(tmp_path / "in.png")
    Image.new("L", size).save(tmp_path / "out.jpg")
    if fits:
        assert read_pair(tmp_path / "in.png", tmp_path / "out.jpg")[1].shape == (size[1], size[0], 3)
    else:
        with pytest.raises(ImageError, match=r"out\.jpg: .*cropped or turned"):
            read_pair(tmp_path / "in.png", tmp_path / "out.jpg")


def test_a_gamma_edit_is_not_undone_by_the_gamma_that_imagemagick_states_for_it(tmp_path):
    Image.new("RGB", (4, 4), (64, 64, 64)).save(tmp_path / "in.png")
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", (90909).to_bytes(4))
    Image.new("RGB", (4, 4), (128, 128, 128)).save(tmp_path / "out.png", pnginfo=chunks)
    assert (read_pair(tmp_path / "in.png", tmp_path / "out.png")[1] == 128).all()
