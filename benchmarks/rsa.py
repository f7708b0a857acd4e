"""Ten models of objects92, over people and items: scores, ceilings, intervals and time, against rsatoolbox.

RSATOOLBOX_PYTHON names the Python of an environment that has rsatoolbox, if this one does not. RSA_DRAWS sets the
number of its bootstrap samples; its time is scaled to its default of 1,000.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist, squareform

import simbench
from benchmarks.timing import best_of, duration, header, row
from simbench.analysis import ceiling
from simbench.analysis.results import Results
from simbench.analysis.standing import standing
from simbench_plugins.datasets.studies.objects92 import FLAGS, objects92

METHODS = {"spearman": "spearman", "pearson": "corr", "kendall": "kendall"}
PEER = """
import json, sys, time
import numpy as np
from rsatoolbox.inference import boot_noise_ceiling, eval_bootstrap
from rsatoolbox.model import ModelFixed
from rsatoolbox.rdm import RDMs, compare

given, methods, draws = np.load(sys.argv[1]), json.loads(sys.argv[2]), int(sys.argv[3])
people, models = RDMs(given["people"]), RDMs(given["models"])
found = {
    name: [*compare(models, people, method).mean(axis=1), *boot_noise_ceiling(people, method)]
    for name, method in methods.items()
}
np.random.seed(0)
start = time.perf_counter()
result = eval_bootstrap([ModelFixed(str(k), models[k]) for k in range(len(models))], people, method="spearman", N=draws)
found["seconds"] = (time.perf_counter() - start) * 1000 / draws
found["widths"] = np.ptp(result.get_ci(0.95), axis=0).tolist()
print(json.dumps(found))
"""


def saved(*, path: Path) -> simbench.Dataset:
    """The arrays that `main` has written."""
    arrays = dict(np.load(path))
    matrices = simbench.judgements.matrix(arrays.pop("matrices"), higher="different")
    return simbench.Dataset([str(k) for k in range(92)], arrays, matrices)


def features_and_matrices() -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Ten sets of features, from the pictures and their categories."""
    data = objects92()
    flags, pictures = data.block("categories").values, np.array(data.stimuli.sources, dtype=float)
    step = pictures.shape[1] // 7
    coarse = pictures[:, : 7 * step, : 7 * step].reshape(92, 7, step, 7, step, 3).mean(axis=(2, 4))
    features = {name: flags[:, [k]] for k, name in enumerate(FLAGS)} | {
        "categories": flags,
        "colour": pictures.mean(axis=(1, 2)),
        "contrast": pictures.std(axis=(1, 2)),
        "pixels": coarse.reshape(92, -1),
        "grey": coarse.mean(axis=3).reshape(92, -1),
        "edges": np.abs(np.diff(coarse.mean(axis=3), axis=1)).reshape(92, -1),
    }
    return features, np.array([squareform(each) for each in data.constraints.ratings.distances.reshape(16, -1)])


def main() -> None:
    features, matrices = features_and_matrices()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.savez(folder / "ours.npz", matrices=matrices, **features)
        spec = {
            "dataset": {"use": f"{__file__}:saved", "path": folder / "ours.npz"},
            "features": {name: {"blocks": name} for name in features},
            "samplings": {"whole": {}},
            "algorithms": {"euclidean": {}},
        }

        def run() -> Results:
            results = Results(simbench.run(spec, folder / "timed", jobs=0, fresh=True))
            standing(results)  # the intervals, all paired tests and the ceiling
            return results

        ours = best_of(run, 5)
        board = standing(ours.result).board.loc[ours.result.labels("algorithm")]
        cube = simbench.run(spec | {"scores": list(METHODS)}, folder / "all", jobs=0)
        ceilings = {name: ceiling(cube, name, "whole") for name in METHODS}

        models = [pdist(values, "sqeuclidean") for values in features.values()]
        np.savez(folder / "theirs.npz", people=matrices, models=models)
        arguments = [folder / "theirs.npz", json.dumps(METHODS), os.environ.get("RSA_DRAWS", "200")]
        python = os.environ.get("RSATOOLBOX_PYTHON", sys.executable)
        theirs = json.loads(subprocess.run([python, "-c", PEER, *arguments], capture_output=True, check=True).stdout)

    header("score", "ceiling", "rsatoolbox's", "largest difference in a score or ceiling")
    for name, found in ceilings.items():
        own = [*cube[name].sel(split="test").values.ravel(), found.lower, found.upper]
        ends = ("{:.3f} to {:.3f}".format(*each[-2:]) for each in (own, theirs[name]))
        row(name, *ends, f"{np.abs(np.subtract(own, theirs[name])).max():.1e}")
    header("model", "Spearman's ρ", "width of the 95% interval", "rsatoolbox's")
    for name, own, width in zip(features, board.itertuples(), theirs["widths"], strict=True):
        row(name, f"{own.mean:.3f}", f"{own.high - own.low:.3f}", f"{width:.3f}")
    header("simbench: the run, intervals, tests and ceiling", "eval_bootstrap, 1,000 samples", "ratio")
    row(duration(ours.seconds), duration(theirs["seconds"]), f"{theirs['seconds'] / ours.seconds:.0f}")
