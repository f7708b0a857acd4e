"""python fitting.py TASK RESULT: the side of `fit_apart` that runs in the peers' environment, without simbench."""

import json
import pkgutil
import sys
import time
import warnings

import numpy as np


def main(task_file: str, result_file: str) -> None:
    warnings.simplefilter("ignore")
    task, points, seconds = np.load(task_file), [], []
    X, triplets = task["X"], task["triplets"]
    for name, params in json.loads(str(task["setups"])):
        model = pkgutil.resolve_name(name)(random_state=0, **params, **({"preprocessor": X} if X.size else {}))
        start = time.perf_counter()
        model.fit(triplets)
        seconds.append(time.perf_counter() - start)
        points.append(model.transform(X) if X.size else model.embedding_)
    np.savez(result_file, *points, seconds=seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
