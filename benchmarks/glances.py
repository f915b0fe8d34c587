"""Checks the verdicts that are reached at a glance against those from whole pictures.

python benchmarks/glances.py "$HDRCLI_TEST_DATA"/photos/full-size/*.jpg
"""

import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import print_table

from hdrcli import enhance_file, load_model, review_file

MODELS = ("auto", "lowlight", "restore", "balance")
EXPOSURES = (-1, -0.5, 0, 0.5, 1)
CONTRASTS = (0.7, 0.85, 1)


def variants(photos: list[str], scratch: Path) -> Iterator[Path]:
    """Each photo as it is and mended, with faults from none to plain."""
    base, variant = scratch / "base.jpg", scratch / "variant.jpg"
    for photo, strength in itertools.product(photos, (0, 1)):
        enhance_file(photo, base, threshold=0, strength=strength, denoise=0, overwrite=True)
        for exposure, contrast in itertools.product(EXPOSURES, CONTRASTS):
            enhance_file(base, variant, model=None, exposure=exposure, contrast=contrast, overwrite=True)
            yield variant


def main(photos: list[str]) -> None:
    models = {name: load_model(name) for name in MODELS}
    settled: dict[str, list[tuple[float, float]]] = {name: [] for name in MODELS}
    count = 0
    with TemporaryDirectory() as scratch:
        for path in variants(photos, Path(scratch)):
            count += 1
            for name, model in models.items():
                # With no threshold there is no glance.
                glance, whole = (
                    review_file(path, model=model, threshold=each).confidence for each in (None, 0)
                )
                if glance != whole:
                    settled[name].append((whole, abs(whole - glance)))
    rows = [
        [
            f"`{name}`",
            f"{models[name].threshold:.2f}",
            str(len(pairs)),
            *(f"{max(column):.3f}" for column in zip(*pairs, strict=True)),
        ]
        for name, pairs in settled.items()
    ]
    header = ["model", "threshold", "settled at a glance", "their highest confidence, whole", "widest gap"]
    print_table(f"{count} variants", header, rows)


if __name__ == "__main__":
    main(sys.argv[1:])
