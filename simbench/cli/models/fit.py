"""`simbench fit SPEC --algorithm NAME`."""

from pathlib import Path


def fit(spec: str, /, *, algorithm: str | None = None, out: Path | None = None) -> None:
    """Train one algorithm on all judgements, and save it with its feature pipeline.

    Parameters
    ----------
    spec
        A TOML or YAML file, or the name of a shipped spec.
    algorithm
        Its label, as in the summary. Not needed if the spec has only one.
    out
        The model file (.npz), or its folder. By default results/<the spec's name>/<the label>.npz.
    """
    from urllib.parse import quote

    from simbench.base.outputs import MODEL
    from simbench.core.study import load_study
    from simbench.models.building import fit_model, pick

    chosen = pick(load_study(spec), algorithm).algorithms[0]
    if out is None or out.is_dir() or not out.suffix:
        out = (out or Path("results", Path(spec).stem)) / f"{quote(chosen.label, safe='= ').replace(' ', '-')}.npz"
    MODEL.check(out, [file for each in chosen.candidates for file in each.learner.files])  # such as its own prior
    model = fit_model(spec, algorithm)
    model.save(out)
    if model.choice:
        print(f"Chosen on inner folds: {model.choice}")
    if not model.fitted.converged:
        print("The solver did not converge; this is the best model that it found.")
    print(f"Model: {out}")
