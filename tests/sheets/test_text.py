import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hdrcli.sheets import text
from hdrcli.sheets.page import Page


def drawn(label):
    page = Page(400, 30)
    page.write(label, 2, 22)
    return page.pixels()


@pytest.fixture(params=[text.FONT_FILES, ()], ids=["system fonts", "no fonts"])
def fonts(request, monkeypatch):
    monkeypatch.setattr(text, "FONT_FILES", request.param)
    caches = (text._fonts, text._probes, text._font_index)
    for cached in caches:
        cached.cache_clear()
    yield
    for cached in caches:
        cached.cache_clear()


@pytest.mark.parametrize("pair", ["éè", "日本", "한국", "жд", "😀🦩", "\u093f\u0940", "\n\t", "\udcfe\udcff"])
def test_different_characters_never_look_alike(fonts, pair):
    assert not np.array_equal(*(drawn(f"a{character}.jpg") for character in pair))


def test_a_character_that_no_font_has_is_its_escape(fonts):
    assert np.array_equal(drawn("a\U00013000\n"), drawn(r"a\U00013000\u000a"))


def test_names_from_a_mac_look_like_any_others(fonts):
    assert np.array_equal(drawn("cafe\u0301 9\u202fAM"), drawn("café 9 AM"))


def test_a_long_name_loses_its_middle():
    short = text.shortened("holiday " * 30 + "0042.jpg", 18, 300)
    assert short.startswith("holiday") and short.endswith("0042.jpg") and "…" in short


@given(st.text(st.characters(), max_size=30))
def test_any_text_fits_its_room(label):
    assert text.text_width(text.shortened(label, 18, 200), 18) <= 200
