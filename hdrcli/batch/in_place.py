"""Replacing a photo, with its original kept beside it.

The original gets its second name before the result takes the first. So the photo is never absent, and
a run that is killed between the two leaves two equal files, which count as not yet done.
"""

import contextlib
import filecmp
import os
import shutil
from pathlib import Path

from hdrcli.files.atomic import replacing

ENDING = "_original"


def original_of(photo: Path) -> Path:
    return photo.with_name(photo.name + ENDING)


def is_done(photo: Path) -> bool:
    try:
        # Files of different sizes, as nearly all are, are told apart unopened.
        return not filecmp.cmp(photo, original_of(photo), shallow=False)
    except OSError:
        return os.path.lexists(original_of(photo))


def keep_original(photo: Path, result: Path) -> None:
    """To be called just before the temporary file `result` is renamed to `photo`."""
    with contextlib.suppress(OSError, AttributeError):  # only root may give a file away; Windows has no chown
        os.chown(result, (status := photo.stat()).st_uid, status.st_gid)
    original = original_of(photo)
    try:
        os.link(photo, original)
    except FileExistsError:
        if is_done(photo):  # by another run, since this one was planned
            raise
    except OSError:  # a memory card, say, has no hard links
        with replacing(original, durable=True) as copy:
            shutil.copyfile(photo, copy)
            with contextlib.suppress(OSError):
                shutil.copystat(photo, copy)
