"""`simbench weights MODEL`."""

from pathlib import Path

from simbench.base.errors import SimbenchError


def weights(model: Path, /, *, load: Path | None = None, out: Path | None = None, code: Path | None = None) -> None:
    """Export a model's weights as CSV, or make a new model from an edited table.

    Parameters
    ----------
    model
        A file that `simbench fit` wrote.
    load
        The edited table, as CSV or a workbook.
    out
        Where to write the CSV, or with --load the new model. By default the CSV is printed.
    code
        The spec's folder, if the model uses plugins from files there. They are run.
    """
    from simbench.base.outputs import WEIGHTS
    from simbench.models.model import load_model
    from simbench.report.text import render

    loaded = load_model(model, code)
    if load and not out:
        raise SimbenchError("--load needs --out, the file for the new model.")
    if not load and out and out.suffix.lower() != ".csv":
        raise SimbenchError(f"{out}: the table is written as CSV, so its name must end in .csv.")
    if load and out:
        loaded.with_weights(load).save(out)
        print(f"Model: {out}")
        return
    text = render(loaded.weights.reset_index(allow_duplicates=True), "csv")
    if out:
        WEIGHTS.write(out, text + "\n")
    print(f"Weights: {out}" if out else text)
