"""`simbench embed SPEC` or `simbench embed MODEL`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from simbench.base.errors import SimbenchError
from simbench.base.outputs import COORDINATES

if TYPE_CHECKING:
    from simbench.models.model import Model

AXIS = "dimension_{}"


def embed(
    source: str,
    /,
    *,
    algorithm: str | None = None,
    dimensions: int | None = None,
    out: Path | None = None,
    code: Path | None = None,
) -> None:
    """Write each item's id, labels and coordinates as CSV. The first two dimensions make the best flat map.

    Parameters
    ----------
    source
        A spec, whose algorithm is trained on all judgements, or a model (.npz) that `simbench fit` wrote.
    algorithm
        Its label in the spec. By default the only one, or else the only one that uses no features.
    dimensions
        Keep only so many.
    out
        The CSV file. By default the table is printed.
    code
        The spec's folder, if a saved model uses plugins from files there. They are run.
    """
    import numpy as np
    import pandas as pd

    from simbench.features.coordinates import Coordinates, principal
    from simbench.report.text import render

    if dimensions is not None and dimensions < 1:
        raise SimbenchError("--dimensions must be 1 or more.")
    if out:
        _check_target(out, source)
    model = _model(source, algorithm, code)
    points, shares = principal(
        Coordinates(model.fitted, model.known, model.pipeline.facets)(model.known, np.arange(len(model.ids)))
    )
    points = points[:, :dimensions]
    axes = pd.DataFrame(points, columns=[AXIS.format(k + 1) for k in range(points.shape[1])])
    text = render(pd.concat([pd.DataFrame({"id": model.ids}), pd.DataFrame(model.labels), axes], axis=1), "csv")
    if out:
        COORDINATES.write(out, text + "\n")
    print(f"Coordinates: {out}" if out else text)
    if len(shares) > points.shape[1]:
        kept = f"{points.shape[1]} of the model's {len(shares)} dimensions"
        print(f"These are {kept}, with {shares[:dimensions].sum():.0%} of the variance.", file=sys.stderr)
    if unknown := int(np.isnan(points).any(axis=1).sum()):
        print(f"Items without coordinates, since no judgement names them: {unknown:,}.", file=sys.stderr)


def _model(source: str, algorithm: str | None, code: Path | None) -> Model:
    from simbench.core.study import load_study
    from simbench.models.building import fit_model
    from simbench.models.model import load_model

    if Path(source).suffix.lower() == ".npz":
        if algorithm:
            raise SimbenchError(f"{source} is one model already. --algorithm chooses among those of a spec.")
        return load_model(source, code)
    if algorithm is None:
        algorithms = load_study(source).algorithms
        free = [each.label for each in algorithms if each.candidates[0].learner.traits.featureless]
        algorithm = free[0] if len(free) == 1 else None
    return fit_model(source, algorithm)


def _check_target(out: Path, source: str) -> None:
    from simbench.core.study import load_study

    if out.suffix.lower() != ".csv":
        raise SimbenchError(f"{out}: the table is written as CSV, so its name must end in .csv.")
    is_spec = Path(source).suffix.lower() != ".npz"
    COORDINATES.check(out, load_study(source).dataset.files if is_spec and out.exists() else ())
