"""The two kinds of model. Each answers a photo with an edit."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from hdrcli.arrays import Array, is_tensor, like, namespace
from hdrcli.edit import Edit, Guide
from hdrcli.network.forward import forward
from hdrcli.network.layers import Architecture
from hdrcli.network.observation import shrink


@dataclass(frozen=True, eq=False, repr=False)
class Model(ABC):
    """A loaded model. It never changes, so threads may share it."""

    name: str
    description: str
    guide: Guide

    def __repr__(self) -> str:
        return f"<hdrcli model {self.name!r}>"

    @property
    @abstractmethod
    def sample_size(self) -> int:
        """The model looks only at `lattice(rgb, sample_size, sample_size)`."""

    @abstractmethod
    def predict(self, rgb: Array) -> Edit:
        """The edit for pixels `[H, W, 3]`. A tensor gets its grid on its own device."""


@dataclass(frozen=True, eq=False, repr=False)
class NetworkModel(Model):
    architecture: Architecture
    weights: dict[str, np.ndarray]

    @property
    def sample_size(self) -> int:
        return self.architecture.thumbnail * self.architecture.samples

    def predict(self, rgb: Array) -> Edit:
        thumbnail = shrink(rgb, self.architecture.thumbnail, self.architecture.samples)
        weights = {name: like(thumbnail, weight) for name, weight in self.weights.items()}
        return Edit(forward(self.architecture, weights, thumbnail[None]).grid()[0], self.guide)


@dataclass(frozen=True, eq=False, repr=False)
class GridModel(Model):
    """The same edit for every photo."""

    grid: np.ndarray  # float32 [rows, columns, depth, 3, 4]

    @property
    def sample_size(self) -> int:
        return 1

    def predict(self, rgb: Array) -> Edit:
        grid = self.grid.copy()
        return Edit(namespace(rgb).asarray(grid, device=rgb.device) if is_tensor(rgb) else grid, self.guide)
