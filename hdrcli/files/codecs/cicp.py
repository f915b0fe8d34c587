"""Colour spaces named by the code points of ITU-T H.273, as AVIF, HEIC and PNG do."""

import re

from hdrcli.files import colour
from hdrcli.files.codecs import high_dynamic_range

UNSPECIFIED, SRGB_PRIMARIES, SRGB_CURVE = 2, 1, 13
IDENTITY_MATRIX, BT601_MATRIX = 0, 6

_HDR_TRANSFERS = {16: "PQ", 18: "HLG"}
# Viewers show stills that have any of video's curves with that of sRGB.
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6}
_PRIMARIES = {
    9: (0.3127, 0.3290, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),  # BT.2020
    11: (0.314, 0.351, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060),  # DCI-P3
    12: (0.3127, 0.3290, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060),  # Display P3
}


def refuse_hdr(transfer: int) -> None:
    if transfer in _HDR_TRANSFERS:
        raise high_dynamic_range(_HDR_TRANSFERS[transfer])


def profile(primaries: int, transfer: int, *, grey: bool) -> bytes:
    """A profile that says the same; none for sRGB and what is shown as sRGB. Refuses PQ and HLG."""
    refuse_hdr(transfer)
    if transfer not in _GAMMAS and (grey or primaries not in _PRIMARIES):
        return b""
    return colour.make_profile(
        _PRIMARIES.get(primaries, colour.SRGB_PRIMARIES), _GAMMAS.get(transfer), grey=grey
    )


def refuse_hdr_profile(icc: bytes) -> None:
    """A profile for PQ or HLG says so in a tag of code points or, if it is older, in its name."""
    from PIL import ImageCms

    if tag := re.search(rb"cicp\0{4}.(.)", icc, re.DOTALL):
        refuse_hdr(tag[1][0])
    name = ImageCms.core.profile_frombytes(icc).profile_description or ""
    if found := re.search("(?<![A-Za-z])(PQ|HLG)(?![A-Za-z])", name):
        raise high_dynamic_range(found[1])
