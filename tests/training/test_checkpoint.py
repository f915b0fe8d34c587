from dataclasses import replace
from pathlib import Path

import pytest

from hdrcli.training.checkpoint import Score, read_checkpoint

STORED = Path(__file__).parents[1] / "stored" / "v1" / "tiny.checkpoint"


@pytest.mark.parametrize(
    ("errors", "kept"), [([0.2, 0.1, 0.05], 2), ([0.2, 0.1, 0.12], 1), ([0.2, 0.1, 0.104, 0.12], 2)]
)
def test_the_best_weights_are_the_latest_that_tie_with_the_lowest_error(errors, kept):
    history = [Score(step, 0, error) for step, error in enumerate(errors)]
    assert replace(read_checkpoint(STORED), history=history).best_score.step == kept
