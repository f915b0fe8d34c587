"""The formats, and what each can hold. Planning and `--help` use this, so it imports nothing heavy."""

from typing import NamedTuple


class Format(NamedTuple):
    name: str  # for `--format`, and the name of its module in `codecs`
    label: str
    suffixes: tuple[str, ...]  # the usual one first
    max_side: int = 2**31 - 1
    max_bits: int = 8
    alpha: bool = True
    animation: bool = False
    pages: bool = False
    writable: bool = True

    @property
    def suffix(self) -> str:
        return self.suffixes[0]


_RAW_SUFFIXES = (
    *(".dng", ".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".erf", ".fff", ".iiq", ".kdc", ".mef", ".mos"),
    *(".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw"),
)

JPEG = Format("jpeg", "JPEG", (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"), max_side=65_500, alpha=False)
PNG = Format("png", "PNG", (".png", ".apng"), max_side=1_000_000, max_bits=16, animation=True)
TIFF = Format("tiff", "TIFF", (".tif", ".tiff"), max_bits=16, pages=True)
WEBP = Format("webp", "WebP", (".webp",), max_side=16_383, animation=True)
AVIF = Format("avif", "AVIF", (".avif",), max_side=32_768, max_bits=12, animation=True)
JXL = Format("jxl", "JPEG XL", (".jxl",), max_bits=16, animation=True)
HEIC = Format("heic", "HEIC", (".heic", ".heif", ".hif"), max_side=32_768, max_bits=12, pages=True)
BMP = Format("bmp", "BMP", (".bmp",))
GIF = Format("gif", "GIF", (".gif",), max_side=65_535, animation=True)
PNM = Format("pnm", "PNM", (".pnm", ".ppm", ".pgm", ".pbm"), max_bits=16, alpha=False)
RAW = Format("raw", "camera raw", _RAW_SUFFIXES, writable=False)

FORMATS = (JPEG, PNG, TIFF, WEBP, AVIF, JXL, HEIC, BMP, GIF, PNM, RAW)
_BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes}

# What `--format` takes. Each name, after a dot, is also a suffix of its format.
OUTPUT_NAMES = {
    name: _BY_SUFFIX[f".{name}"]
    for name in (
        *("jpg", "jpeg", "png", "tif", "tiff", "webp", "avif", "jxl"),
        *("heic", "heif", "bmp", "gif", "pnm", "ppm", "pgm"),
    )
}


def format_of_suffix(suffix: str) -> Format | None:
    """The format that a suffix such as `.JPG` stands for."""
    return _BY_SUFFIX.get(suffix.lower())


def default_output(format: Format) -> Format:
    """What a photo in `format` is written as, unless the user says otherwise."""
    return format if format.writable else JPEG
