"""Making an estimator in scikit-learn's style from its name in a spec."""

import inspect
import pkgutil
from annotationlib import Format
from typing import Annotated, Any

from numpy.random import Generator
from pydantic import AfterValidator

from simbench import SimbenchError, suggest


def _class(name: str) -> Any:
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise SimbenchError(f'cannot import "{name}" ({error}). Give the full name of a class.') from None
    if not (isinstance(found, type) and hasattr(found, "fit")):
        raise SimbenchError(f"{name} is not a class with a fit method.")
    return found


def _importable(name: str) -> str:
    _class(name)
    return name


ClassName = Annotated[str, AfterValidator(_importable)]


def build(name: str, params: dict[str, Any], rng: Generator, **defaults: Any) -> Any:
    """The estimator, seeded, with those of `defaults` that it takes."""
    kind = _class(name)
    known = inspect.signature(kind, annotation_format=Format.STRING).parameters
    for key in params.keys() - known.keys():
        raise SimbenchError(f"{name} has no parameter {key}.{suggest(key, known)}")
    # A spec has no tuples.
    params = {key: tuple(value) if isinstance(known[key].default, tuple) else value for key, value in params.items()}
    defaults["random_state"] = int(rng.integers(2**31))
    return kind(**{key: value for key, value in defaults.items() if key in known} | params)
