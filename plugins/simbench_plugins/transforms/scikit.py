"""Any scikit-learn transformer as a transform."""

import json
from typing import Any

import numpy as np
from numpy.random import Generator

from simbench import Array, SimbenchError, traits
from simbench_plugins.scikit import ClassName, build


class Transformer:
    """Its state is its class, its parameters, and those attributes that are arrays, estimators or plain data.

    `unnamed` is the number of its outputs, if it does not name them.
    """

    def __init__(self, estimator: Any = None, unnamed: Any = 0, **state: np.ndarray) -> None:
        self.estimator = _restored(state) if estimator is None else estimator
        self.unnamed = int(unnamed)

    def __call__(self, values: Array) -> Array:
        output = self.estimator.transform(values)
        return output.toarray() if hasattr(output, "toarray") else output

    def names(self, columns: list[str]) -> list[str]:
        if hasattr(self.estimator, "get_feature_names_out"):
            return list(self.estimator.get_feature_names_out(columns))
        # As many outputs as inputs may still be mixtures of them. A model file of format 1 has no count.
        return [f"sklearn_{k + 1}" for k in range(self.unnamed)] or columns

    def state(self) -> dict[str, np.ndarray]:
        return _state(self.estimator) | {"unnamed": np.array(self.unnamed)}


def _state(estimator: Any) -> dict[str, np.ndarray]:
    kind, plain, arrays = type(estimator), {}, {}
    for name, value in vars(estimator).items():
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
            arrays[f"array_{name}"] = np.asarray(value)
        elif isinstance(value, np.dtype):
            arrays[f"dtype_{name}"] = np.empty(0, value)
        elif hasattr(value, "get_params"):
            arrays |= {f"inner_{name}.{key}": array for key, array in _state(value).items()}
        elif value is None or isinstance(value, bool | int | float | str | tuple | dict):
            plain[name] = value
    public = ".".join([*kind.__module__.split(".")[:2], kind.__name__])
    return arrays | {"kind": np.array(public), "plain": np.array(json.dumps(plain, default=repr))}


def _restored(state: dict[str, np.ndarray]) -> Any:
    if not str(state["kind"]).startswith("sklearn."):  # a file must not choose what else gets imported
        raise SimbenchError(f"only scikit-learn's own transformers can be saved, not {state['kind']}.")
    estimator = build(str(state["kind"]), {}, np.random.default_rng(0))
    plain = json.loads(str(state["plain"]))
    vars(estimator).update({name: tuple(value) if isinstance(value, list) else value for name, value in plain.items()})
    inner: dict[str, dict[str, np.ndarray]] = {}
    for key, value in state.items():
        form, _, name = key.partition("_")
        if form == "inner":
            inner.setdefault(name.partition(".")[0], {})[name.partition(".")[2]] = value
        elif name:
            vars(estimator)[name] = value.dtype if form == "dtype" else value[()]
    vars(estimator).update({name: _restored(own) for name, own in inner.items()})
    return estimator


@traits(missing=True)
def sklearn(
    train_values: Array,
    rng: Generator,
    *,
    transformer: ClassName,
    params: dict[str, Any] = {},  # noqa: B006
) -> Transformer:
    """Fit a scikit-learn transformer, or any class with `fit` and `transform`, on the training items.

    Its `get_feature_names_out` names the new columns. Without that they are sklearn_1, sklearn_2, and so on.

    transformer: the class, such as "sklearn.preprocessing.RobustScaler".
    params: its parameters, as a table.
    """
    estimator = build(transformer, params, rng)
    estimator.fit(train_values)
    if hasattr(estimator, "get_feature_names_out"):
        return Transformer(estimator)
    return Transformer(estimator, np.shape(estimator.transform(train_values))[1])
