"""`simbench listeners SPEC --by COLUMN`."""

from typing import Any, Literal


def listeners(
    spec: str,
    /,
    *,
    by: str,
    algorithm: str | None = None,
    format: Literal["table", "csv", "markdown", "latex"] = "table",
) -> None:
    """Fit each group of listeners, score each model on every group, compare their weights, and test them.

    Parameters
    ----------
    spec
        A TOML or YAML file. Its first sampling gives the folds.
    by
        A column of the judgements, such as country.
    algorithm
        Its label, as in the summary. Not needed if the spec has only one.
    format
        How to print the tables.
    """
    import xarray as xr

    from simbench.models import listeners as groups
    from simbench.report.text import p_value, render, score_text

    def show(title: str, corner: str, table: Any) -> None:
        frame = table.to_pandas().rename_axis(corner).reset_index(allow_duplicates=True)
        print(f"{title}\n\n{render(frame, format)}\n")

    def texts(function: Any, *arrays: Any) -> Any:
        return xr.apply_ufunc(function, *arrays, vectorize=True, output_dtypes=[object])

    found = groups.listeners(spec, by, algorithm)
    accuracy, folds = found["accuracy"], found.sizes["fold"]
    scored = accuracy.count("fold")
    spread = (((accuracy - accuracy.mean("fold")) ** 2).sum("fold") / (scored - 1).where(scored > 1)) ** 0.5
    scores = texts(score_text, accuracy.mean("fold"), spread, folds, scored, 0)
    show(f"Test accuracy (%) of {found.attrs['algorithm']} on each group, over {folds} folds", "trained on", scores)
    if found.sizes["facet"] > 1:
        show("Correlation of the groups' weights", "trained on", texts("{:.2f}".format, found["correlation"]))
        weights = found["weights"]
        widest = weights.sortby(weights.min("trained_on") - weights.max("trained_on")).isel(facet=slice(10))
        show("The weights that differ most (each model's mean is 1)", "facet", texts("{:.2f}".format, widest).T)
    if not found.attrs["shuffled"]:
        print(
            "There is no test of whether the groups differ: for ratings and sortings, it needs several people in one."
        )
        return
    p, shuffled, units = (found.attrs[name] for name in ("p", "shuffled", "units"))
    verdict = "differ significantly" if p <= 0.05 else "do not differ significantly"
    print(f"The groups {verdict}: p = {p_value(p)} in a permutation test that shuffles {shuffled} ({units:,} units).")
