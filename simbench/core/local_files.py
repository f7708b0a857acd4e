"""Files that a spec names: importing plugins from them, and carrying them to workers that have no shared disk.

Nothing is remembered here. What has been loaded is in `sys.modules` and `sys.path_hooks`, and is known by its type.
"""

import importlib
import linecache
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from simbench.base.errors import SimbenchError, located, unknown
from simbench.base.hashing import digest


class Source(SourceFileLoader):
    """Imports without bytecode, which is matched by size and second and so can outlive a quick edit."""

    def __init__(self, name: str, path: str, copies: Path | None) -> None:
        super().__init__(name, path)
        self.copies, self.content = copies, b""

    def get_code(self, fullname: str) -> CodeType:
        self.content = locate(Path(self.path), self.copies).read_bytes()
        return compile(self.content, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        file = original = Path(self.path)
        if self.copies and file.is_relative_to(self.copies):
            original = file.anchor / file.relative_to(self.copies)
        module.__file__ = str(original if original.exists() else file)  # a copy still finds what lies beside it
        super().exec_module(module)

    def is_edited(self) -> bool:
        file = locate(Path(self.path), self.copies)
        return not file.is_file() or file.read_bytes() != self.content


@dataclass(frozen=True)
class _Folder:
    """The path hook of a plugin's folder."""

    root: Path
    copies: Path | None

    def holds(self, path: Path) -> bool:
        is_copied = self.copies is not None and locate(path, self.copies).is_relative_to(self.copies)
        return (is_copied or path.is_relative_to(self.root)) and not is_installed(path)

    def __call__(self, folder: str) -> FileFinder:
        if not self.holds(Path(folder)) or not Path(folder).is_dir():
            raise ImportError
        source: Any = partial(Source, copies=self.copies)
        return FileFinder(folder, (ExtensionFileLoader, EXTENSION_SUFFIXES), (source, [".py"]))

    def drop_finders(self) -> None:
        for folder in [name for name in sys.path_importer_cache if self.holds(Path(name))]:
            del sys.path_importer_cache[folder]


def load_function(path: Path, name: str, copies: Path | None = None) -> Callable[..., Any]:
    """Run a Python file, once, and give one of its functions. Like a script, it can import the modules beside it."""
    path = locate(path, copies)
    key = f"{path.stem}_{digest(str(path))[:8]}"
    if key not in sys.modules:
        if not path.is_file():
            raise SimbenchError(f"there is no file {path}.")
        folder, module, source = _Folder(path.parent, copies), ModuleType(key), Source(key, str(path), copies)
        sys.path_hooks.insert(0, folder)
        sys.path.insert(0, str(folder.root))
        folder.drop_finders()
        module.__loader__, sys.modules[key] = source, module
        try:
            with located(f"{path.name} does not import"):
                source.exec_module(module)
        except BaseException:
            del sys.modules[key]
            raise
    function = getattr(sys.modules[key], name, None)
    if not callable(function):
        known = [each for each, value in vars(sys.modules[key]).items() if callable(value)]
        raise SimbenchError(f"{path.name}: {unknown('function', name, known)}")
    return function


def forget(*, only_if_edited: bool = False) -> None:
    """Drop the files loaded so far, and their helpers, so that a second use in one process sees edits."""
    folders = [hook for hook in sys.path_hooks if isinstance(hook, _Folder)]
    if not folders:
        return
    loaders = {name: getattr(module, "__dict__", {}).get("__loader__") for name, module in list(sys.modules.items())}
    sources = {name: loader for name, loader in loaders.items() if isinstance(loader, Source)}
    if only_if_edited and not any(source.is_edited() for source in sources.values()):
        return
    for name in sources:
        if name.partition(".")[0] not in ("simbench", "simbench_plugins"):
            del sys.modules[name]
    for folder in folders:
        sys.path_hooks.remove(folder)
        folder.drop_finders()
        if str(folder.root) in sys.path:
            sys.path.remove(str(folder.root))
    linecache.checkcache()
    importlib.invalidate_caches()


def is_installed(file: Path) -> bool:
    """Whether a file belongs to an installed package or to Python itself."""
    in_packages = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return in_packages or file.is_relative_to(Path(linecache.__file__).parent)


def unpack(files: Mapping[str, bytes], copies: Path) -> None:
    """Copy a run's files below `copies` as they were hashed, so that no later edit or deletion reaches its cells."""
    for name, content in files.items():
        copy = copies.joinpath(*Path(name).parts[1:])
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)


def locate(path: Path, copies: Path | None) -> Path:
    """Where this process finds a file or folder that the spec names."""
    path = path.resolve()
    copy = copies.joinpath(*path.parts[1:]) if copies else path
    return copy if copy.exists() else path
