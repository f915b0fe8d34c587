"""Reading a job's photo and deciding on it, from no more of its pixels than the result needs."""

from collections.abc import Callable
from typing import NamedTuple

from hdrcli.batch.job import Job
from hdrcli.batch.settings import BatchSettings
from hdrcli.batch.unchanged import Handling, handling_if_unchanged
from hdrcli.batch.workplace import Workplace
from hdrcli.decision import Decision, Summary
from hdrcli.files.formats import JPEG
from hdrcli.files.photo import Photo
from hdrcli.files.read import decode_photo
from hdrcli.files.reduction import Reduction
from hdrcli.network.curve_model import CurveModel
from hdrcli.render import can_shrink_first
from hdrcli.settings import Settings
from hdrcli.whole_photo import decide_page

# Of the threshold. Below this, a glance's confidence is too far from it for the whole picture's to reach it.
PLAINLY_BELOW = 0.6


class Examined(NamedTuple):
    data: bytes
    photo: Photo  # reduced, if it is only to be copied or shrunk
    decisions: list[Decision]  # one for each page
    summary: Summary


def examine(job: Job, batch: BatchSettings, place: Workplace, reserve: Callable[[int], None]) -> Examined:
    settings, shrinking = batch.settings, _shrinking(batch.settings)
    glance = _glance(job, batch) if place.glances and place.glances.pay else None
    data, photo = place.reader.read(job.source, batch.max_pixels, reserve, shrinking or glance)
    place.gate.check()
    decisions = _decided(job, photo, settings)
    if photo.is_reduced:
        decision = decisions[0]
        if not (_suits_shrinking(decision) if shrinking else _is_plainly_good(decision, settings)):
            photo = decode_photo(data, "", batch.max_pixels, reserve)
            decisions = _decided(job, photo, settings)
    if place.glances:
        place.glances.record(_is_plainly_good(decisions[0], settings))
    summaries = [each.summary(*page.size) for page, each in zip(photo.pages(), decisions, strict=True)]
    return Examined(data, photo, decisions, Summary.of_all(summaries))


def _decided(job: Job, photo: Photo, settings: Settings) -> list[Decision]:
    settings.geometry.check_size_of_all([frame.shape for frame in photo.frames])
    return [decide_page(page, settings, job.decision) for page in photo.pages()]


def _shrinking(settings: Settings) -> Reduction | None:
    """For a photo that is to be made smaller, and whose own pixels nothing else asks for."""
    geometry, asked = settings.geometry, settings.adjustments
    if not geometry.max_size or geometry.warps_or_crops or asked.gray_point or asked.denoise:
        return None
    # The other kinds sample few pixels, and have learnt what full-size ones are like.
    judges_any_size = not settings.uses_model or isinstance(settings.model, CurveModel)
    return Reduction(geometry.max_size) if judges_any_size else None


def _suits_shrinking(decision: Decision) -> bool:
    return can_shrink_first(decision) and not decision.seeks_noise


def _glance(job: Job, batch: BatchSettings) -> Reduction | None:
    """For a photo whose pixels are not needed if the model leaves it alone."""
    settings, geometry = batch.settings, batch.settings.geometry
    changes_anyway = settings.adjustments.changes_pixels or geometry.max_size or geometry.warps_or_crops
    if job.decision or changes_anyway or not _threshold(settings):
        return None

    def needs_no_pixels(converts: bool) -> bool:
        handling = handling_if_unchanged(job, batch, JPEG, converts)
        return batch.reviewing or handling in (Handling.COPY, Handling.SKIP)

    return Reduction(if_turned=needs_no_pixels(converts=True)) if needs_no_pixels(converts=False) else None


def _is_plainly_good(decision: Decision, settings: Settings) -> bool:
    return decision.confidence is not None and decision.confidence < PLAINLY_BELOW * _threshold(settings)


def _threshold(settings: Settings) -> float:
    """0, unless there is a model that can judge at a glance."""
    model, asked = settings.model, settings.adjustments.threshold
    if not (settings.uses_model and isinstance(model, CurveModel)):
        return 0
    return model.threshold if asked is None else asked
