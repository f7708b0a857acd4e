"""`simbench check SPEC`."""

from collections.abc import Mapping
from itertools import groupby
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from simbench.core.study import Study


def check(spec: str, /, *, algorithm: list[str] | None = None) -> None:
    """Validate a spec and describe its data, without fitting.

    Parameters
    ----------
    spec
        A TOML or YAML file, or the name of a shipped spec.
    algorithm
        A learner to add to the spec's, as for a run.
    """
    from simbench.cli.suite import check_suite
    from simbench.suites.loading import Suite, load

    if isinstance(loaded := load(spec, algorithm or ()), Suite):
        check_suite(loaded, _describe)
    else:
        _describe(loaded)


def _describe(study: Study) -> None:
    import numpy as np

    from simbench.engine.audit import describe_data, shared
    from simbench.engine.plan import make_plan
    from simbench.judgements import first_in_words

    plan = make_plan(study)
    plan.check_priors()
    spaces = plan.try_features()
    print(f"{study.name} is valid.\n\nData")
    for name, count in describe_data(plan.dataset).items():
        print(f"  {name}: {count:,}")
    print(f"  further columns and groupings: {', '.join(plan.constraints.judged.groups) or 'none'}")
    if schema := plan.dataset.schema:
        _print_roles("Columns of the judgements", schema.judgements)
        _print_roles("Columns of the items", schema.items)
    if examples := first_in_words(plan.dataset):
        print("\nFirst judgements", *examples, sep="\n  ")
    print("\nFeatures" if plan.dataset.blocks else "\nFeatures: none")
    for name, block in plan.dataset.loaded().items():
        print(f"  block {name}: {_some(list(block.columns))}")
    for name in plan.dataset.labels:
        print(f"  label {name}: shown beside items, not a feature")
    for name in filter(None, spaces):
        print(f"  feature set {name}: {len(spaces[name].columns):,} columns, {len(spaces[name].facet_names):,} facets")
    print("\nSamplings")
    for sampling in plan.samplings:
        rated, folds = sampling.folds[0].rated, sampling.folds
        train, test = (_span([len(getattr(fold, side)) for fold in folds]) for side in ("train", "test"))
        audits = [shared(plan.constraints, fold) for fold in folds]
        parts = {"answers": "an answer", "triples": "a triple", "pairs": "a compared pair", "items": "an item"}
        shares = {text: np.mean([audit[f"shared_{part}"] for audit in audits]) for part, text in parts.items()}
        rows = "ratings" if rated else "constraints"
        design = f"{len(folds)} folds by {sampling.design.unit}"
        print(f"  {sampling.name}: {design}, with {train} training and {test} test {rows}")
        print(f"    test {rows} that share with training: {', '.join(f'{v:.0%} {k}' for k, v in shares.items())}")
    print(f"\nAlgorithms: {_some([algorithm.label for algorithm in study.algorithms])}")
    print(f"Scores: {', '.join(plan.scoring.traits)}, led by {plan.scoring.metric}")
    print(f"Sizes: {', '.join(map(str, plan.sizes))}\nCells: {plan.n_cells:,}")


def _print_roles(title: str, roles: Mapping[str, str]) -> None:
    """Neighbouring columns of one role share a line."""
    if roles:
        print(f"\n{title}")
    for role, own in groupby(roles, key=roles.__getitem__):
        names = list(own)
        more = f" and {len(names) - 12:,} more" if len(names) > 12 else ""
        print(f"  {', '.join(names[:12])}{more}: {role}")


def _some(names: list[str]) -> str:
    return f"{len(names):,} ({', '.join(names[:12])}{', ...' if len(names) > 12 else ''})"


def _span(counts: list[int]) -> str:
    return f"{min(counts):,}" if min(counts) == max(counts) else f"{min(counts):,} to {max(counts):,}"
