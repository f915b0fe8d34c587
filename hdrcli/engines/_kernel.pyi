import numpy as np

def paths() -> list[str]: ...
def apply(
    path: str,
    source: np.ndarray,
    target: np.ndarray,
    grid: np.ndarray,
    curves: tuple[np.ndarray, float],
    fixed_point: tuple[int, np.ndarray, int],
    bounds: tuple[float, float],
    top: int,
    height: int,
    /,
) -> None: ...
def look_up(source: np.ndarray, target: np.ndarray, tables: np.ndarray, /) -> None: ...
def warp(
    source: np.ndarray, target: np.ndarray, transform: tuple[float, ...], bilinear: bool, top: int, /
) -> None: ...
def convert(source: np.ndarray, target: np.ndarray, numbers: np.ndarray, path: str = ..., /) -> None: ...
def mix_inks(source: np.ndarray, target: np.ndarray, table: np.ndarray, path: str = ..., /) -> None: ...
