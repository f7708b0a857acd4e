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
    spaces = plan.try_features()
    print(f"{study.name} is valid.\n\nData")
    for name, count in describe_data(plan.dataset).items():
        print(f"  {name}: {count:,}")
    print(f"  further columns and groupings: {', '.join(plan.constraints.groups) or 'none'}")
    print("\nFeatures")
    for name, block in plan.dataset.loaded().items():
        print(f"  block {name}: {_some(list(block.columns))}")
    for name in plan.dataset.labels:
        print(f"  label {name}: shown beside items, not a feature")
    for name, space in spaces.items():
        print(f"  feature set {name or '(none)'}: {len(space.columns):,} columns, {len(space.facet_names):,} facets")
    print("\nSamplings")
    for sampling in plan.samplings:
        train, test = (_span([len(getattr(fold, side)) for fold in sampling.folds]) for side in ("train", "test"))
        shares = np.mean([list(shared(plan.constraints, fold).values()) for fold in sampling.folds], axis=0)
        print(
            f"  {sampling.name}: {len(sampling.folds)} folds by {sampling.design.unit}, with {train} training "
            f"and {test} test constraints\n    of the test constraints, {shares[0]:.0%} share a triple with training, "
            f"{shares[1]:.0%} a compared pair, {shares[2]:.0%} an item"
        )
    print(f"\nAlgorithms: {_some([algorithm.label for algorithm in study.algorithms])}")
    print(f"Sizes: {', '.join(map(str, plan.sizes))}\nCells: {plan.n_cells:,}")


def _some(names: list[str]) -> str:
    return f"{len(names):,} ({', '.join(names[:12])}{', ...' if len(names) > 12 else ''})"


def _span(counts: list[int]) -> str:
    return f"{min(counts):,}" if min(counts) == max(counts) else f"{min(counts):,} to {max(counts):,}"
