"""Small line plots over the levels from black to white."""

import numpy as np
from PIL import Image, ImageDraw

from hdrcli.sheets.page import PANEL, RULE
from hdrcli.sheets.text import Colour

# Pillow's lines are jagged, so a plot is drawn this many times too large.
OVERSAMPLING = 3


class Plot:
    """Both axes run from 0 to 1."""

    def __init__(self, width: int, height: int) -> None:
        self._image = Image.new("RGB", (width * OVERSAMPLING, height * OVERSAMPLING), PANEL)
        self._draw = ImageDraw.Draw(self._image, "RGBA")
        for quarter in (0.25, 0.5, 0.75):
            self.line(np.full(2, quarter), np.arange(2), RULE, 1)

    def line(self, x: np.ndarray, y: np.ndarray, colour: Colour, width: float) -> None:
        self._draw.line(self._points(x, y), colour, round(width * OVERSAMPLING), joint="curve")

    def area(self, x: np.ndarray, y: np.ndarray, colour: Colour) -> None:
        self._draw.polygon(self._points(np.r_[x[0], x, x[-1]], np.r_[0, y, 0]), (*colour, 70))
        self.line(x, y, colour, 1.5)

    def pixels(self) -> np.ndarray:
        return np.asarray(self._image.reduce(OVERSAMPLING))

    def _points(self, x: np.ndarray, y: np.ndarray) -> list[float]:
        width, height = self._image.size
        inset = 2 * OVERSAMPLING  # a line along the top or bottom stays visible
        return np.c_[x * width, inset + (1 - y.clip(0, 1)) * (height - 2 * inset)].ravel().tolist()
