"""The kinds of video file. Planning and `--help` use this, so it imports nothing heavy."""

import os
from pathlib import Path

from hdrcli.errors import ImageError
from hdrcli.files.formats import Format

MP4 = Format("mp4", "MP4", (".mp4", ".m4v"))
MOV = Format("mov", "MOV", (".mov",))
MKV = Format("matroska", "MKV", (".mkv",))
WEBM = Format("webm", "WebM", (".webm",))

CONTAINERS = (MP4, MOV, MKV, WEBM)  # each `name` is that of FFmpeg's muxer
QUICKTIME_FAMILY = (MP4, MOV)
MATROSKA_SIGNATURE = b"\x1a\x45\xdf\xa3"
_BY_SUFFIX = {suffix: container for container in CONTAINERS for suffix in container.suffixes}


def container_of_suffix(suffix: str) -> Format | None:
    return _BY_SUFFIX.get(suffix.lower())


def refuse_video(source: Path | bytes) -> None:
    """For an input whose result is to be a photo, before all of it is read into memory."""
    from hdrcli.files.identify import identify

    if isinstance(source, Path):
        if not (source.is_file() and os.access(source, os.R_OK)):  # the reader says what is wrong
            return
        with source.open("rb") as file:
            source = file.read(256)
    if source.startswith(MATROSKA_SIGNATURE) or source[4:8] == b"ftyp":
        try:
            identify(source)  # HEIC and AVIF start as MP4 does
        except ImageError:
            raise ImageError("it is a video; give -o a file named .mp4, .mov, .mkv or .webm") from None
