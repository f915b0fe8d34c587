"""Which format a file is in. Its content decides, never its name."""

import re

from hdrcli.errors import ImageError
from hdrcli.files import formats
from hdrcli.files.codecs import high_dynamic_range
from hdrcli.files.formats import Format

_SIGNATURES = {
    rb"\xff\xd8\xff": formats.JPEG,
    rb"\x89PNG\r\n\x1a\n": formats.PNG,
    rb"II\*\0....CR|IIR[OS]|MMOR|IIU\0|FUJIFILM|\0MRM|II\x1a\0\0\0HEAPCCDR|....ftypcrx ": formats.RAW,
    rb"II[*+]\0|MM\0[*+]": formats.TIFF,
    rb"RIFF....WEBP": formats.WEBP,
    rb"\xff\x0a|\0\0\0\x0cJXL \r\n\x87\n": formats.JXL,
    rb"....ftyp(avi[fs]|m[is]f1(....){1,8}?avi[fs])": formats.AVIF,
    rb"....ftyp(he[iv][cxms]|m[is]f1)": formats.HEIC,
    rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0": formats.BMP,
    rb"GIF8[79]a": formats.GIF,
    rb"P[1-6]\s+[#\d]": formats.PNM,
}
_HIGH_DYNAMIC_RANGE = {
    rb"v/1\x01": "OpenEXR",
    rb"#\?(RADIANCE|RGBE)": "Radiance",
    rb"P[Ff]\s+\d": "PFM float",
}
_UNSUPPORTED = {
    rb"8BPS": "Photoshop",
    rb"%PDF": "PDF",
    rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51": "JPEG 2000",
    rb"gimp xcf": "GIMP",
    rb"P7\n": "PAM",
    rb"(?:<\?xml[^>]*>\s*)?<svg": "SVG",
}


def identify(data: bytes) -> Format | None:
    """Refuses by name what is known and not supported. Many raw formats pass for TIFF, or for nothing."""
    if not data:
        raise ImageError("the file is empty")
    for signature, format in _SIGNATURES.items():
        if re.match(signature, data[:256], re.DOTALL):
            return format
    for signature, kind in _HIGH_DYNAMIC_RANGE.items():
        if re.match(signature, data[:256]):
            raise high_dynamic_range(kind)
    for signature, kind in _UNSUPPORTED.items():
        if re.match(signature, data[:256]):
            raise ImageError(f"{kind} files are not supported; export a TIFF, PNG or JPEG first")
    return None
