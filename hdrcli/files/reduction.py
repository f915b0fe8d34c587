"""How small a JPEG may be decoded, which is quicker. Every coded byte is still read, and so checked."""

from typing import NamedTuple

WHOLE = 8
# Each scale that pays, in eighths, and how much larger than the result it must be to leave that within
# 44 dB of one from the whole picture.
_SPARE = {1: 2, 2: 2, 4: 1.5, 5: 1.2}
# No fewer pixels a side than a model samples.
_LEAST_SIDE = 256


class Reduction(NamedTuple):
    max_size: int | None = None  # what it will be shrunk to; with none, it is only to be judged
    if_turned: bool = True  # whether it applies to a photo with an orientation to apply

    def eighths(self, height: int, width: int) -> int:
        """The scale for a picture of this size."""
        for eighths, spare in _SPARE.items():
            if min(height, width) * eighths < _LEAST_SIDE * WHOLE:
                continue
            if self.max_size is None:
                return eighths if eighths == 1 else WHOLE  # a larger one saves too little
            # A last row or column that is partly padding would shift all the others.
            is_exact = height * eighths % WHOLE == width * eighths % WHOLE == 0
            if is_exact and max(height, width) * eighths >= spare * self.max_size * WHOLE:
                return eighths
        return WHOLE
