"""Which plugins are installed, and finding one by name."""

import importlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import pluggy

from simbench.base.errors import SimbenchError, describe, located, unknown
from simbench.core import hooks, local_files


@dataclass(frozen=True)
class Entry:
    """One plugin as a package offers it."""

    package: str
    target: Callable[..., Any] | str

    def load(self) -> Callable[..., Any]:
        if callable(self.target):
            return self.target
        module, _, name = self.target.partition(":")
        with located(f"{self.target} of the package {self.package} does not import"):
            return getattr(importlib.import_module(module), name)


@dataclass
class Registry:
    """The offers by kind and name, and why some packages made none."""

    entries: dict[str, dict[str, list[Entry]]] = field(default_factory=lambda: defaultdict(dict))
    broken: dict[str, str] = field(default_factory=dict)

    def add(self, package: str, module: object) -> None:
        manager = pluggy.PluginManager("simbench")
        manager.add_hookspecs(hooks)
        manager.register(module)
        manager.check_pending()
        for kind in hooks.KINDS:
            for offer in getattr(manager.hook, f"simbench_{kind}s")():
                for name, target in offer.items():
                    self.entries[kind].setdefault(name, []).append(Entry(package, target))


@cache
def installed() -> Registry:
    """Load each entry point on its own: pluggy's loader stops at a broken one and skips a repeated name."""
    registry = Registry()
    for point in entry_points(group="simbench"):
        package = point.dist.name if point.dist else point.name
        try:
            registry.add(package, point.load())
        except (Exception, SystemExit) as error:
            registry.broken[package] = describe(error)
    return registry


def find(kind: str, use: str, folder: Path, copies: Path | None = None) -> Callable[..., Any]:
    """The function that `name`, `package:name` or `file.py:function` stands for."""
    origin, _, name = use.rpartition(":")
    if origin.endswith(".py"):
        return local_files.load_function(folder / origin, name, copies)
    if use.endswith(".py"):
        raise SimbenchError(f'name the function too, as in "{use}:my_{kind}".')
    registry = installed()
    entries = [entry for entry in registry.entries[kind].get(name, []) if origin in ("", entry.package)]
    if not entries:
        broken = "".join(f" The package {name} did not load: {why}" for name, why in registry.broken.items())
        raise SimbenchError(unknown(kind, use, sorted(registry.entries[kind])) + broken)
    if len(entries) > 1:
        packages = sorted(entry.package for entry in entries)
        choices = " or ".join(f'use = "{package}:{name}"' for package in packages)
        raise SimbenchError(f'the {kind} "{name}" is offered by {" and ".join(packages)}. Pick one with {choices}.')
    return entries[0].load()
