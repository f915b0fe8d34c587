"""Whether to glance at a batch's next photo: that is, to judge it first at an eighth of its size.

A glance saves about as much on a photo that needs nothing as it wastes on one that is then decoded whole.
"""

_LATEST_COUNTS_FOR = 0.3


class Glances:
    def __init__(self) -> None:
        self._share_of_good = 0.75  # among the latest photos

    @property
    def pay(self) -> bool:
        return self._share_of_good > 0.5

    def record(self, is_plainly_good: bool) -> None:
        self._share_of_good += _LATEST_COUNTS_FOR * (is_plainly_good - self._share_of_good)
