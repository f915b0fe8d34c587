"""Runs pickled cases in a process of its own: `run_cases.py IN OUT [KERNEL]`.

With KERNEL, every path of that build of the C kernel runs them, and the checks in table_cases.py. Without,
the engine that is chosen runs them.
"""

import importlib.util
import pickle
import sys
from functools import partial
from pathlib import Path

import numpy as np

from hdrcli.engines import choose_engine


def results_of(apply, cases):
    results = []
    for edit, rgb, dtype, bounds, top, height in cases:
        results.append(np.empty(rgb.shape, dtype))
        apply(edit, rgb.copy(), results[-1], bounds, top=top, height=height, threads=1)
    return results


def paths_of(kernel_file):
    spec = importlib.util.spec_from_file_location("hdrcli.engines._kernel", kernel_file)
    kernel = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(kernel)
    import table_cases

    from hdrcli.engines import native_engine

    table_cases.check_warps_up_to_the_edges(kernel)
    for path in kernel.paths():
        table_cases.check_conversions(kernel, path)
        table_cases.check_inks(kernel, path)
    return {path: partial(native_engine.apply, path=path) for path in kernel.paths()}


if __name__ == "__main__":
    engines = paths_of(sys.argv[3]) if sys.argv[3:] else {(engine := choose_engine("cpu")).name: engine.apply}
    sets = pickle.loads(Path(sys.argv[1]).read_bytes())
    results = {name: [results_of(apply, cases) for cases in sets] for name, apply in engines.items()}
    Path(sys.argv[2]).write_bytes(pickle.dumps(results))
