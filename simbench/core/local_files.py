"""Files that a spec names: importing plugins from them, and carrying them to workers that have no shared disk."""

import importlib
import linecache
import sys
from collections.abc import Callable, Mapping
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any

from simbench.core.errors import SimbenchError, located, unknown
from simbench.core.hashing import digest

_loaded: dict[Path, ModuleType] = {}
_folders: list[str] = []
_modules_before: set[str] = set()
_mirror: Path | None = None


def load_function(path: Path, name: str) -> Callable[..., Any]:
    """Run a Python file, once, and give one of its functions. Like a script, it can import the modules beside it."""
    path = locate(path)
    if path not in _loaded:
        if not path.is_file():
            raise SimbenchError(f"there is no file {path}.")
        if not _folders:
            _modules_before.update(sys.modules)
        _folders.append(str(path.parent))
        sys.path.insert(0, str(path.parent))
        module = ModuleType(f"{path.stem}_{digest(str(path))[:8]}")
        module.__file__ = str(path)
        sys.modules[module.__name__] = module
        # Bytecode is matched by size and second, so it can outlive a quick edit.
        kept, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            with located(f"{path.name} does not import"):
                exec(compile(path.read_bytes(), path, "exec"), vars(module))
        finally:
            sys.dont_write_bytecode = kept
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
        ours = name.partition(".")[0] in ("simbench", "simbench_plugins")
        if not ours and not is_installed(file) and any(file.is_relative_to(folder) for folder in _folders):
            del sys.modules[name]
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
    """Make a run's files readable here: where they lie if they are unchanged, else as copies below `scratch`."""
    global _mirror
    sys.dont_write_bytecode |= any(name.endswith(".py") for name in files)  # for helpers imported later
    if all(Path(name).is_file() and Path(name).read_bytes() == content for name, content in files.items()):
        return
    _mirror = scratch
    for name, content in files.items():
        copy = locate(Path(name))
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)


def locate(path: Path) -> Path:
    """Where this process finds a file that the spec names."""
    if _mirror is None:
        return path.resolve()
    return _mirror.joinpath(*PurePath(path.resolve()).parts[1:])
