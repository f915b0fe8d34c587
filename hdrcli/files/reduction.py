"""How small a JPEG may be decoded, which is quicker, if it is to be shrunk anyway."""

WHOLE = 8
# No fewer pixels a side than a model samples.
LEAST_SIDE = 256
# Each scale that pays, in eighths, and how much larger than the result it must be to leave that within
# 44 dB of one from the whole picture.
_SPARE = {1: 2, 2: 2, 4: 1.5, 5: 1.2}


def eighths_for(max_size: int, height: int, width: int) -> int:
    for eighths, spare in _SPARE.items():
        # A last row or column that is partly padding would shift all the others.
        is_exact = height * eighths % WHOLE == width * eighths % WHOLE == 0
        short, long = (side * eighths / WHOLE for side in sorted((height, width)))
        if is_exact and short >= LEAST_SIDE and long >= spare * max_size:
            return eighths
    return WHOLE
