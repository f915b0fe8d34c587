"""A module for each format, named after it and loaded when first needed.

`decode(data, admit)` gives a `Photo`, and `encode(photo, warn)` the bytes of a photo that `write` has fitted
to the format.
"""

import importlib
from types import ModuleType

from hdrcli.errors import ImageError
from hdrcli.files.formats import Format


def codec_of(format: Format) -> ModuleType:
    return importlib.import_module(f"{__name__}.{format.name}")


def require(module: str, package: str, format: Format) -> ModuleType:
    """The library of an extra."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImageError(
            f"{format.label} files need {package}; install it with: pip install {package}"
        ) from error


def truncated(format: Format) -> ImageError:
    return ImageError(f"the {format.label} file is truncated; copy it again from its source")


def high_dynamic_range(kind: str) -> ImageError:
    return ImageError(f"{kind} pictures (high dynamic range) are not supported; export an SDR copy first")


def left_out(*parts: str) -> tuple[str, ...]:
    """The warning, if one is due, for parts of a file that are not its main picture."""
    return (f"only the main picture is kept; left out: {', '.join(dict.fromkeys(parts))}",) if parts else ()


def silence(library: str) -> None:
    """Keeps a library's log off standard error: its faults arrive as exceptions too."""
    import logging

    logging.getLogger(library).addHandler(logging.NullHandler())


def one_line(error: Exception) -> str:
    return " ".join(str(error).split()) or type(error).__name__
