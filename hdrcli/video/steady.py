"""Edits that change slowly over time. Only grids are averaged, never pixels, so nothing ghosts."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from hdrcli import pipeline
from hdrcli.arrays import to_unit
from hdrcli.edit import IDENTITY, Adjustments, Edit
from hdrcli.engines import Engine
from hdrcli.pipeline import Settings
from hdrcli.video.scenes import Light, SceneTracker

Frame = TypeVar("Frame")
Fact = TypeVar("Fact")

# A window ends this many times `smooth` frames away.
REACH = 2
# Frames wait in memory for those after them, so a window never reaches further ahead than this.
MOST_AHEAD = 30
# A frame whose exposure is this far off (about a stop) has little say, or a fade would end in a flash.
KINDRED_EXPOSURE = 0.3
# Averaging loses nothing if a few frames of like exposure share one prediction.
MOST_SHARING = 3
SHARING_EXPOSURE = 0.05


class _Seen(NamedTuple):
    light: Light
    change: np.ndarray  # a grid less the identity; where there is none, a single cell of zeros


def sample_size(settings: Settings) -> int:
    """The side of the lattice of each frame that `steady_edits` wants."""
    return max(settings.model.sample_size if settings.model else 0, 192)


def context_needed(smooth: int) -> int:
    """How far away a frame can be and still bear on an edit: two windows, and what tells a cut."""
    return 2 * REACH * smooth + 3


def for_folded_edits(settings: Settings) -> Settings:
    """The settings with which to apply these edits, which already hold the model and the adjustments."""
    return replace(settings, model=None, adjustments=Adjustments(clip=settings.adjustments.clip))


def steady_edits(
    frames: Iterable[tuple[Frame, np.ndarray]], settings: Settings, smooth: int, deflicker: bool = False
) -> Iterator[tuple[Frame, Edit]]:
    """Gives each frame, which comes with an upright sRGB sample of it, its edit.

    That is a weighted mean over the frames of its scene, in which one `smooth` frames away counts half.
    With `deflicker` it begins with a gain, which puts the frame's exposure on the trend of those frames.
    """
    tracker, reach = SceneTracker(), REACH * smooth
    guide = (settings.model or Edit.identity()).guide
    lit = (((frame, sample, 1.0), tracker.follow(sample)) for frame, sample in frames)
    predicted = (
        _predicted(_deflickered(lit, reach), settings, sharing=1)
        if deflicker
        else _predicted(lit, settings, sharing=min(MOST_SHARING, smooth // 5))
    )
    for (frame, gain), own, offsets, others in _windows(predicted, reach):
        scenes, exposures = np.array([other.light for other in others]).T
        kinship = np.exp(-(((exposures - own.light.exposure) / KINDRED_EXPOSURE) ** 2))
        weights = _nearness(offsets, reach) * (scenes == own.light.scene) * kinship
        shares = (weights / weights.sum()).astype(np.float32)
        grid = IDENTITY + sum(share * other.change for share, other in zip(shares, others, strict=True))
        grid[..., :3] *= gain
        yield frame, Edit(grid, replace(guide, matrix=guide.matrix * gain))


_Lit = tuple[tuple[Frame, np.ndarray, float], Light]  # a frame with its sample and gain, and its light


def _deflickered(frames: Iterable[_Lit[Frame]], reach: int) -> Iterator[_Lit[Frame]]:
    for (frame, sample, _), own, offsets, others in _windows(frames, reach):
        scenes, exposures = np.array(others).T
        same = scenes == own.scene
        trend = _trend(offsets[same], exposures[same], _nearness(offsets[same], reach))
        gain = float(np.exp(trend - own.exposure))
        yield (frame, sample, gain), Light(own.scene, trend)


def _trend(offsets: np.ndarray, values: np.ndarray, weights: np.ndarray) -> float:
    """The value at offset 0 of a line through the values: a mean alone would bend the ends of a sunset."""
    weights = weights / weights.sum()
    centre, mean = weights @ offsets, weights @ values
    if len(values) < 3:
        return mean
    fit = weights * (offsets - centre) / (weights @ (offsets - centre) ** 2)
    slope = fit @ values
    # A slope counts only as far as it stands out from what the flicker could produce by chance.
    chance = weights @ (values - mean - slope * (offsets - centre)) ** 2 * (fit @ fit)
    return mean - centre * slope * slope**2 / (slope**2 + 2 * chance + 1e-18)


def _predicted(
    frames: Iterable[_Lit[Frame]], settings: Settings, sharing: int
) -> Iterator[tuple[tuple[Frame, float], _Seen]]:
    if settings.engine.device != "cpu":  # the samples are small, and on the host
        settings = replace(settings, engine=Engine("torch", "cpu"))
    last, shared_by = None, 0
    for (frame, sample, gain), light in frames:
        if (
            last is None
            or shared_by >= sharing
            or light.scene != last.light.scene
            or abs(light.exposure - last.light.exposure) > SHARING_EXPOSURE
        ):
            evened = sample if gain == 1 else to_unit(sample) * gain
            edit = pipeline.folded_edit([evened], settings) or Edit.identity()
            last, shared_by = _Seen(light, edit.grid - IDENTITY), 0
        shared_by += 1
        yield (frame, gain), _Seen(light, last.change)


def _nearness(offsets: np.ndarray, reach: int) -> np.ndarray:
    return np.cos(np.pi / 2 * offsets / (reach + 1)) ** 2


def _windows(
    items: Iterable[tuple[Frame, Fact]], reach: int
) -> Iterator[tuple[Frame, Fact, np.ndarray, list[Fact]]]:
    """Each frame and its fact, with the offsets and facts of the frames around it, its own included."""
    ahead = min(reach, MOST_AHEAD)
    waiting: deque[Frame] = deque()
    facts: deque[Fact] = deque()

    def release() -> tuple[Frame, Fact, np.ndarray, list[Fact]]:
        if len(facts) - len(waiting) > reach:
            facts.popleft()
        behind = len(facts) - len(waiting)
        return waiting.popleft(), facts[behind], np.arange(len(facts)) - behind, list(facts)

    for frame, fact in items:
        waiting.append(frame)
        facts.append(fact)
        if len(waiting) > ahead:
            yield release()
    while waiting:
        yield release()
