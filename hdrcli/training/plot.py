"""The plot of a training run's loss."""

import io
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from hdrcli.training.checkpoint import Score

LEFT, TOP, RIGHT, BOTTOM = 110, 90, 1240, 640
TICKS = 5
COLOURS = {"training": "#1f77b4", "validation": "#d95f02"}


def plot_losses(history: Sequence[Score], best: Score) -> bytes:
    """A PNG of the error on the training and the held-out photos, with the kept weights ringed."""
    picture = Image.new("RGB", (RIGHT + 60, BOTTOM + 90), "white")
    draw = ImageDraw.Draw(picture)
    draw.font = ImageFont.load_default(22)
    last = max(1, history[-1].step)
    highest = 1.05 * max(max(score.training, score.validation) for score in history)

    def place(step: float, error: float) -> tuple[float, float]:
        return LEFT + (RIGHT - LEFT) * step / last, BOTTOM - (BOTTOM - TOP) * error / highest

    for tick in range(TICKS + 1):
        step, error = round(last * tick / TICKS), highest * tick / TICKS
        x, y = place(step, error)
        draw.line([(LEFT, y), (RIGHT, y)], "#dddddd")
        draw.text((LEFT - 12, y), f"{255 * error:.1f}", "black", anchor="rm")
        draw.text((x, BOTTOM + 12), str(step), "black", anchor="ma")
    draw.text((LEFT, 30), "Root-mean-square error, in levels of 255", "black")
    draw.text(((LEFT + RIGHT) / 2, BOTTOM + 50), "step", "black", anchor="ma")
    for index, (name, colour) in enumerate(COLOURS.items()):
        draw.line([place(score.step, getattr(score, name)) for score in history], colour, 4, "curve")
        draw.text((RIGHT - 460 + 120 * index, 30), name, colour)
    draw.circle(place(best.step, best.validation), 10, outline="black", width=3)
    draw.text((RIGHT, 30), f"kept: step {best.step}", "black", anchor="ra")
    encoded = io.BytesIO()
    picture.save(encoded, "PNG")
    return encoded.getvalue()
