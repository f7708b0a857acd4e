"""A plugin function bound to the options that a spec gives it."""

import dis
import importlib
import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from simbench.base.errors import SimbenchError, located, suggest
from simbench.base.hashing import digest, file_digest
from simbench.base.plain import as_written
from simbench.core import hooks, local_files, registry
from simbench.core.validation import key_path, validate

ARGUMENTS = {
    "dataset": (),
    "encoder": ("stimuli",),
    "transform": ("train_values", "rng"),
    "facet": ("left", "right"),
    "sampler": ("constraints", "rng"),
    "learner": ("train", "rng"),
    "score": ("test",),
}


def signature(function: Callable[..., Any]) -> inspect.Signature:
    """Its annotations may name types that are imported only for a type checker."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF)


def annotation(function: Callable[..., Any], written: Any, known: dict[str, Any] | None = None) -> Any:
    """Evaluate one annotation, and none of the function's others. The `known` names need no import."""
    holder = SimpleNamespace(__annotations__={"it": written})
    names = (known or {}) | getattr(inspect.unwrap(function), "__globals__", {})
    try:
        return get_type_hints(holder, names, include_extras=True)["it"]
    except NameError as error:
        raise SimbenchError(f"the type {error.name} is needed to run it. Import it outside TYPE_CHECKING.") from None


@lru_cache(maxsize=256)
def options_model(function: Callable[..., Any]) -> type[BaseModel]:
    """The model of a function's keyword-only parameters. Names are aliases, so none collides with Pydantic's own."""
    parameters = signature(function).parameters.values()
    fields: dict[str, Any] = {}
    for parameter in parameters:
        if parameter.kind is parameter.KEYWORD_ONLY:
            kind = Any if parameter.annotation is parameter.empty else annotation(function, parameter.annotation)
            default = ... if parameter.default is parameter.empty else parameter.default
            fields[f"option_{len(fields)}"] = (Annotated[kind, Field(alias=parameter.name)], default)
    open_ended = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    config = ConfigDict(extra="allow" if open_ended else "forbid", allow_inf_nan=False, arbitrary_types_allowed=True)
    return create_model(getattr(function, "__name__", "plugin"), __config__=config, **fields)


def options_of(function: Callable[..., Any]) -> dict[str, FieldInfo]:
    """A plugin's options by name."""
    return {str(info.alias): info for info in options_model(function).model_fields.values()}


@dataclass
class Plugin:
    """`use` and `given` are as the spec wrote them, so a worker can bind the plugin again for itself.

    copies: in a worker, the folder with its copies of the run's files.
    """

    kind: str
    use: str | Callable[..., Any]
    given: Mapping[str, Any] = field(default_factory=dict)
    folder: Path = field(default_factory=Path.cwd)
    copies: Path | None = None

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments, **self.options)

    def __reduce__(self) -> tuple[Any, ...]:
        return Plugin, (self.kind, self.use, self.given, self.folder)

    def check(self, where: str, own_keys: Sequence[str] = (), moved: Mapping[str, str] = {}) -> Plugin:
        """Find the function and validate its options, or say what is wrong with the table at `where`.

        `own_keys` are the table's other keys, to suggest as well. `moved` is as for `validate`.
        """
        with located(key_path(where, "use") if where else self.name):
            known = options_of(self.function)
            try:
                signature(self.function).bind(*ARGUMENTS[self.kind], **known)
            except TypeError:
                expected = ", ".join([*ARGUMENTS[self.kind], "*", "options"])
                article = "an" if self.kind[0] in "aeiou" else "a"
                raise SimbenchError(f"{article} {self.kind} must be defined as {self.name}({expected}).") from None
        model = options_model(self.function)
        for key in self.given:
            if key not in known and model.model_config["extra"] == "forbid":
                raise SimbenchError(
                    f"{key_path(moved.get(key, where), key)}: unknown option.{suggest(key, [*known, *own_keys])} "
                    f"{self.name} takes: {', '.join(known) or 'no options'}."
                )
        self.__dict__["_validated"] = validate(model, self.given, where, moved)
        for key, value in self.options.items():
            if isinstance(self.given.get(key), bool) and not isinstance(value, bool):
                raise SimbenchError(f"{key_path(moved.get(key, where), key)}: should be a number, not true or false.")
        return self

    @cached_property
    def function(self) -> Callable[..., Any]:
        return self.use if callable(self.use) else registry.find(self.kind, self.use, self.folder, self.copies)

    @property
    def name(self) -> str:
        return self.use.rpartition(":")[2] if isinstance(self.use, str) else getattr(self.use, "__name__", self.kind)

    @property
    def is_local(self) -> bool:
        """Whether it comes from a file that the spec names."""
        return isinstance(self.use, str) and ".py:" in self.use

    def load(self) -> None:
        """Bind the options, and import the modules that the function would import when called."""
        _import_ahead(self.function)
        self.options  # noqa: B018

    @property
    def traits(self) -> hooks.traits:
        return getattr(self.function, "simbench_traits", None) or hooks.traits()

    @property
    def qualified(self) -> str:
        """`use` with its package, so that a later plugin of the same name cannot take its place."""
        use = str(self.use)
        return use if ":" in use else f"{registry.installed().entries[self.kind][use][0].package}:{use}"

    @cached_property
    def _validated(self) -> BaseModel:
        return validate(options_model(self.function), self.given)

    @cached_property
    def options(self) -> dict[str, Any]:
        """The validated options, defaults included, with paths made absolute."""
        return self._values(lambda path: local_files.locate(self.folder / path.expanduser(), self.copies))

    @cached_property
    def files(self) -> list[Path]:
        """The files that its options name, and those in the folders that they name."""
        paths: list[Path] = []
        _map_paths(self.options, paths.append)
        return [file for path in paths for file in _files_at(path)]

    def written(self) -> dict[str, Any]:
        """The plugin as a table of the resolved spec."""
        return {"use": self.use} | to_jsonable_python(self._values(Path.as_posix), fallback=as_written)

    @cached_property
    def identity(self) -> str:
        """A hash of its name and options. A file counts by its content, not its place."""
        return digest(self.name, self.placeless, [file_digest(file) for file in self.files])

    @property
    def placeless(self) -> Any:
        """The options as JSON can hold them, without the places of their files."""
        return to_jsonable_python(self._values(lambda path: "a file"), fallback=as_written)

    def _values(self, convert: Callable[[Path], Any]) -> dict[str, Any]:
        fields = type(self._validated).model_fields
        named = {str(fields[key].alias) if key in fields else key: value for key, value in self._validated}
        return _map_paths(named, convert)


def bind_now(kind: str, use: str | Callable[..., Any], options: Mapping[str, Any]) -> Plugin:
    """A plugin that a Python caller names, as its file is at this moment."""
    plugin = Plugin(kind, use, options)
    if plugin.is_local:
        local_files.forget(only_if_edited=True)
    return plugin.check("")


def defaults(kind: str, data: Any) -> dict[str, Plugin]:
    """The installed plugins whose trait `default` holds for this data. One that does not import is no default."""
    found: dict[str, Plugin] = {}
    for name, entries in registry.installed().entries[kind].items():
        for entry in entries:
            plugin = Plugin(kind, f"{entry.package}:{name}")
            with suppress(SimbenchError):
                if plugin.traits.default and plugin.traits.default(data):
                    found.setdefault(name, plugin)
    return found


@lru_cache(maxsize=256)
def _import_ahead(function: Callable[..., Any]) -> None:
    for instruction in dis.get_instructions(function) if inspect.isfunction(function) else ():
        if instruction.opname == "IMPORT_NAME":
            with suppress(Exception):  # the call itself will raise it, if it gets that far
                importlib.import_module(instruction.argval)


def _files_at(path: Path) -> list[Path]:
    return [file for file in (sorted(path.rglob("*")) if path.is_dir() else [path]) if file.is_file()]


def _map_paths(value: Any, convert: Callable[[Path], Any]) -> Any:
    if isinstance(value, Path):
        return convert(value)
    if isinstance(value, BaseModel):
        changed = {key: new for key, old in value if (new := _map_paths(old, convert)) != old}
        return value.model_copy(update=changed)
    if isinstance(value, dict):
        return {key: _map_paths(inner, convert) for key, inner in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_map_paths(inner, convert) for inner in value)
    return value
