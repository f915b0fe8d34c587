import numpy as np

def paths() -> list[str]: ...
def apply(
    path: str,
    source: np.ndarray,
    target: np.ndarray,
    grid: np.ndarray,
    curves: np.ndarray,
    depth_bias: float,
    bounds: tuple[float, float],
    top: int,
    height: int,
    /,
) -> None: ...
