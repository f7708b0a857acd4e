"""The code behind a result: source files by their content, installed packages by their release."""

import ast
import platform
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

from simbench.base.hashing import digest
from simbench.core.local_files import Source, is_installed
from simbench.core.plugin import Plugin

DYNAMIC_IMPORT = re.compile(
    r"\b(import_module|__import__|spec_from_file_location|run_(path|module)|exec|sys\.path\.\w+)$"
)
KERNEL = ("base", "data", "core", "features", "engine")  # the folders whose code a cell runs


class Code:
    """The hashes of the kernel and of some plugins, with the package `versions` and local `files` that those cover."""

    def __init__(self, plugins: Iterable[Plugin]) -> None:
        self.versions = {"python": platform.python_version()}
        self.versions["simbench-triplets"] = metadata.version("simbench-triplets")
        self.files: dict[str, bytes] = {}
        self._sources: dict[Path, tuple[bytes, list[str]]] = {}
        self._packages: dict[str, set[str]] = {}
        self._codes: dict[tuple[Any, ...], str] = {}
        root = Path(__file__).parents[1]
        kernel = [file.read_bytes() for folder in KERNEL for file in sorted((root / folder).rglob("*.py"))]
        self.kernel = digest(self.versions["python"], kernel, self._package("numpy"), self._package("scipy"))
        for plugin in plugins:
            self.files |= {str(file): file.read_bytes() for file in plugin.files}
            if (key := _key(plugin)) not in self._codes:
                self._codes[key] = self._code(plugin, list(key[1:]))

    def of(self, plugin: Plugin) -> str:
        """A hash of the plugin's options, its file, and all that the file imports, at any depth and in any function."""
        return digest(self._codes[_key(plugin)], plugin.identity)

    def is_outdated_here(self) -> bool:
        """Whether this process may hold an older version of a hashed file, because its own code imported it."""
        import psutil

        start = psutil.Process().create_time()
        edited = {str(file) for file in self._sources if not file.exists() or file.stat().st_mtime > start}
        modules = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())] if edited else []
        return any(each.get("__file__") in edited and not isinstance(each["__loader__"], Source) for each in modules)

    def _code(self, plugin: Plugin, named: list[str]) -> str:
        module = sys.modules[getattr(plugin.function, "func", plugin.function).__module__]
        own = module.__name__.partition(".")[0]
        pending = [(Path(module.__file__), module.__package__ or "")] if module.__file__ else []
        if plugin.is_local:  # the file may only import the function from elsewhere
            pending.append(((plugin.folder / str(plugin.use).rpartition(":")[0]).resolve(), ""))
        else:
            self._package(own, requirements=False)
        sources: dict[Path, bytes] = {}
        packages: set[str] = set()
        seen: set[str] = {"simbench"}
        names = [*named, module.__name__]
        while pending or names:
            if pending:
                file, package = pending.pop()
                if file not in sources:
                    sources[file], imported = self._source(file, package)
                    names += imported
                continue
            name = names.pop()
            top = name.partition(".")[0]
            if name in seen or (top == "simbench" and not name.startswith("simbench.judgements")):
                continue
            seen.add(name)
            for found in _chain(name):
                file = Path(found.origin or next(iter(found.submodule_search_locations or ()), ""))
                if is_installed(file) and top != own:
                    packages |= set() if top in sys.stdlib_module_names else self._package(top)
                    break
                if found.has_location:
                    pending.append((file, found.parent or ""))
        if plugin.is_local:
            self.files |= {str(file.resolve()): content for file, content in sources.items()}
        return digest(set(sources.values()), packages)

    def _source(self, file: Path, package: str) -> tuple[bytes, list[str]]:
        if file not in self._sources:
            content = file.read_bytes()
            self._sources[file] = content, list(_imports(content, file, package)) if file.suffix == ".py" else []
        return self._sources[file]

    @cached_property
    def _contents(self) -> list[tuple[metadata.Distribution, str]]:
        """Each distribution's list of files, as text. `packages_distributions` would look every one of them up."""
        return [
            (each, f"\n{each.read_text('RECORD') or each.read_text('top_level.txt')}")
            for each in metadata.distributions()
        ]

    def _owners(self, module: str) -> list[str]:
        return [each.name for each, files in self._contents if any(f"\n{module}{end}" in files for end in "/.\n")]

    def _package(self, module: str, requirements: bool = True) -> set[str]:
        """The releases of the distribution that provides a module, and of all that it requires."""
        key = f"{module} {requirements}"
        if key not in self._packages:
            pending = [module] if any(metadata.distributions(name=module)) else self._owners(module)
            releases: dict[str, str] = {}
            while pending:
                name = pending.pop()
                for found in [] if name in releases else list(metadata.distributions(name=name))[:1]:
                    about = found.metadata
                    self.versions[about["Name"]] = about["Version"]
                    releases[name] = digest(about["Name"], about["Version"], found.read_text("direct_url.json"))
                    needs = map(Requirement, about.get_all("Requires-Dist", []) if requirements else [])
                    pending += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
            self._packages[key] = set(releases.values())
        return self._packages[key]


def _key(plugin: Plugin) -> tuple[Any, ...]:
    """An option such as "sklearn.svm.LinearSVC" names code too."""
    named = [value for value in plugin.options.values() if isinstance(value, str) and "." in value]
    return plugin.function, *sorted(named)


def _chain(name: str) -> Iterator[ModuleSpec]:
    """The packages on the way to a dotted name, and its module, found without running any of them."""
    first, *rest = name.split(".")
    try:
        found = find_spec(first) if first.isidentifier() else None
    except ValueError:  # a module made at run time, as a plugin's file is
        return
    for part in rest:
        if found is None:
            return
        yield found
        places = found.submodule_search_locations
        found = PathFinder.find_spec(f"{found.name}.{part}", list(places)) if places else None
    if found is not None:
        yield found


def _imports(source: bytes, file: Path, package: str) -> Iterator[str]:
    try:
        tree = ast.parse(source)
    except SyntaxError:  # then importing it fails too, in the cells that do
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            with suppress(ImportError):  # too many dots
                base = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and DYNAMIC_IMPORT.search(ast.unparse(node.func)):
            # What it imports is not known until it runs, so every module beside it counts.
            yield from (str(each.value) for each in node.args if isinstance(each, ast.Constant))
            for other in [*file.parent.glob("*.py"), *file.parent.glob("*/*.py")]:
                parts = other.relative_to(file.parent).with_suffix("").parts
                yield ".".join(filter(None, [package, *parts]))
