"""Files that a spec names: importing plugins from them, and carrying them to workers that have no shared disk."""

import importlib
import linecache
import sys
from collections.abc import Callable, Mapping
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from simbench.base.errors import SimbenchError, located, unknown
from simbench.base.hashing import digest

_loaded: dict[Path, ModuleType] = {}
_folders: list[str] = []
_modules_before: set[str] = set()
_copies: dict[Path, Path] = {}
_originals: dict[Path, Path] = {}


class _Source(SourceFileLoader):
    """Imports without bytecode, which is matched by size and second and so can outlive a quick edit."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(locate(Path(self.path)).read_bytes(), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        # A copy still finds what lies beside its original.
        original = _originals.get(Path(self.path))
        module.__file__ = str(original) if original and original.exists() else self.path
        super().exec_module(module)


def _finder(folder: str) -> FileFinder:
    if not _is_local(Path(folder)) or not Path(folder).is_dir():
        raise ImportError
    return FileFinder(folder, (ExtensionFileLoader, EXTENSION_SUFFIXES), (_Source, [".py"]))


def _is_local(path: Path) -> bool:
    return (path in _copies or any(map(path.is_relative_to, _folders))) and not is_installed(path)


def _drop_finders() -> None:
    for folder in [name for name in sys.path_importer_cache if _is_local(Path(name))]:
        del sys.path_importer_cache[folder]


def load_function(path: Path, name: str) -> Callable[..., Any]:
    """Run a Python file, once, and give one of its functions. Like a script, it can import the modules beside it."""
    path = locate(path)
    if path not in _loaded:
        if not path.is_file():
            raise SimbenchError(f"there is no file {path}.")
        if not _folders:
            _modules_before.update(sys.modules)
            sys.path_hooks.insert(0, _finder)
        _folders.append(str(path.parent))
        sys.path.insert(0, str(path.parent))
        _drop_finders()
        module = ModuleType(f"{path.stem}_{digest(str(path))[:8]}")
        sys.modules[module.__name__] = module
        with located(f"{path.name} does not import"):
            _Source(module.__name__, str(path)).exec_module(module)
        _loaded[path] = module
    function = getattr(_loaded[path], name, None)
    if not callable(function):
        known = [key for key, value in vars(_loaded[path]).items() if callable(value)]
        raise SimbenchError(f"{path.name}: {unknown('function', name, known)}")
    return function


def forget() -> None:
    """Drop the files loaded so far, and their helpers, so that a second run in one process sees edits."""
    for name in set(sys.modules) - _modules_before if _folders else ():
        file = Path(getattr(sys.modules[name], "__file__", None) or "")
        if name.partition(".")[0] not in ("simbench", "simbench_plugins") and _is_local(file):
            del sys.modules[name]
    if _folders:
        sys.path_hooks.remove(_finder)
        _drop_finders()
    for folder in _folders:
        if folder in sys.path:
            sys.path.remove(folder)
    for state in (_loaded, _folders, _modules_before):
        state.clear()
    linecache.checkcache()
    importlib.invalidate_caches()


def is_installed(file: Path) -> bool:
    """Whether a file belongs to an installed package or to Python itself."""
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts) or file.is_relative_to(
        Path(linecache.__file__).parent
    )


def unpack(files: Mapping[str, bytes], scratch: Path) -> None:
    """Copy a run's files below `scratch` as they were hashed, so that no later edit or deletion reaches its cells."""
    for name, content in files.items():
        file = Path(name)
        for path in (file, *file.parents):
            _copies[path] = scratch.joinpath(*path.parts[1:])
        _copies[file].parent.mkdir(parents=True, exist_ok=True)
        _copies[file].write_bytes(content)
        _originals[_copies[file]] = file


def locate(path: Path) -> Path:
    """Where this process finds a file or folder that the spec names."""
    return _copies.get(path.resolve(), path.resolve())
