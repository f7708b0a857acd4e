"""`simbench check SPEC`."""


def check(spec: str, /) -> None:
    """Validate a spec and describe its data, without fitting.

    Parameters
    ----------
    spec
        A TOML or YAML file, or the name of a shipped spec.
    """
    from simbench.core.study import load_study

    study = load_study(spec)

    import numpy as np

    from simbench.engine.audit import describe_data, shared
    from simbench.engine.plan import make_plan

    plan = make_plan(study)
    plan.check_priors()
    spaces = plan.try_features()
    print(f"{study.name} is valid.\n\nData")
    for name, count in describe_data(plan.dataset).items():
        print(f"  {name}: {count:,}")
    print(f"  further columns and groupings: {', '.join(plan.constraints.judged.groups) or 'none'}")
    print("\nFeatures")
    for name, block in plan.dataset.loaded().items():
        print(f"  block {name}: {_some(list(block.columns))}")
    for name in plan.dataset.labels:
        print(f"  label {name}: shown beside items, not a feature")
    for name, space in spaces.items():
        print(f"  feature set {name or '(none)'}: {len(space.columns):,} columns, {len(space.facet_names):,} facets")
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
    print(f"Sizes: {', '.join(map(str, plan.sizes))}\nCells: {plan.n_cells:,}")


def _some(names: list[str]) -> str:
    return f"{len(names):,} ({', '.join(names[:12])}{', ...' if len(names) > 12 else ''})"


def _span(counts: list[int]) -> str:
    return f"{min(counts):,}" if min(counts) == max(counts) else f"{min(counts):,} to {max(counts):,}"
