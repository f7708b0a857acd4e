"""Finding the files that a path stands for, on disk or in an archive, and unpacking them within limits."""

import glob
import gzip
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from simbench.base.errors import SimbenchError, describe

# Real tables shrink to a tenth or so. Anything may unpack to the first size; beyond it, the ratio decides.
ANY_UNPACKED_BYTES = 50_000_000
MAX_UNPACKED_RATIO = 100
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_FILES = 100_000

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
RECORDS = (".json", ".jsonl", ".ndjson")
ARRAYS = (".npy", ".npz", ".mat")
TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".vec", *WORKBOOKS, *PARQUET, *RECORDS, *ARRAYS)
STRAY = re.compile(r"\..*|~\$.*|__macosx|thumbs\.db|desktop\.ini|(readme|licen[cs]e)([._-].*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Stored:
    """One file. In an archive, its path continues the archive's."""

    path: Path
    load: Callable[[], bytes]

    @property
    def plain(self) -> Path:
        """Its path without `.gz`."""
        return self.path.with_suffix("") if self.path.suffix.lower() == ".gz" else self.path

    @property
    def suffix(self) -> str:
        return self.plain.suffix.lower()

    def read(self) -> bytes:
        """Its bytes, unpacked."""
        with reading(self.path):
            data = self.load()
            if self.plain == self.path:
                return data
            size = 0
            with gzip.open(io.BytesIO(data)) as packed:  # counted first, so that a refusal takes no memory
                while piece := packed.read(1 << 22):
                    require_unpackable(self.path, size := size + len(piece), len(data))
            return gzip.decompress(data)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Each format's library has its own errors for a damaged file. Turn them into ours."""
    try:
        yield
    except SimbenchError:
        raise
    except Exception as error:
        raise SimbenchError(f"{path}: cannot read it ({getattr(error, 'strerror', '') or describe(error)}).") from error


def require_unpackable(path: Path, unpacked: float, packed: float) -> None:
    limit = min(max(ANY_UNPACKED_BYTES, MAX_UNPACKED_RATIO * packed), MAX_UNPACKED_BYTES)
    if unpacked > limit:
        raise SimbenchError(
            f"{path}: it unpacks to more than {limit / 1e6:,.0f} MB, the limit for a packed file of this size. "
            "If it really holds that much, save it without compression."
        )


def open_zip(path: Path, data: bytes) -> zipfile.ZipFile:
    """An archive whose members are within the limits. None gives more bytes than it declares."""
    with reading(path):
        archive = zipfile.ZipFile(io.BytesIO(data))
    require_unpackable(path, sum(member.file_size for member in archive.infolist()), len(data))
    return archive


def is_pattern(path: Path) -> bool:
    return not path.exists() and any(sign in str(path) for sign in "*?[")


def files_at(path: Path) -> list[Stored]:
    """The files that a file's name, a pattern, a folder or a zip archive stands for, in the order of their names."""
    if path.is_dir():
        found = _tables_among(path, [_on_disk(file) for file in path.rglob("*") if file.is_file()])
    elif is_pattern(path):
        # Only the parts that do not exist are patterns: a real folder may have brackets in its name.
        root = next(folder for folder in path.parents if folder.exists())
        names = glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
        paths = [root / name for name in names if (root / name).is_file() and not Path(name).name.startswith("~$")]
        found = [file for one in paths for file in files_at(one)]
    elif path.suffix.lower() == ".zip":
        archive = open_zip(path, _on_disk(path).read())
        members = [member for member in archive.infolist() if not member.is_dir()]
        files = [Stored(path / member.filename.lstrip("/"), partial(archive.read, member)) for member in members]
        found = files if len(files) == 1 else _tables_among(path, files)
    else:
        return [_on_disk(path)]
    if not found:
        raise SimbenchError(f"{path}: {'no file fits this pattern' if is_pattern(path) else 'it holds no tables'}.")
    if len(found) > MAX_FILES:
        raise SimbenchError(f"{path}: it stands for {len(found):,} files, and the limit is {MAX_FILES:,}.")
    return sorted(found, key=lambda file: natural(str(file.path)))


def one_file(path: Path) -> Stored:
    """The file at a path that must stand for only one."""
    first, *others = files_at(path)
    if others:
        raise SimbenchError(
            f"{path}: one table is needed here, but there are {first.path.name}, {others[0].path.name}."
        )
    return first


def natural(text: str) -> list[tuple[int, int, str]]:
    """A sorting key that puts p2 before p10."""
    return [(0, len(part), part) if part.isdigit() else (1, 0, part) for part in re.split(r"(\d+)", text)]


def is_stray(relative: Path) -> bool:
    """Whether a file is hidden, or one of those that systems and people leave beside their data."""
    return any(STRAY.fullmatch(part) for part in relative.parts)


def _on_disk(path: Path) -> Stored:
    return Stored(path, path.read_bytes)


def _tables_among(root: Path, files: Sequence[Stored]) -> list[Stored]:
    tables: dict[Path, Stored] = {}
    for file in files:
        if is_stray(file.path.relative_to(root)):
            continue
        if file.suffix == ".zip":
            raise SimbenchError(f"{file.path}: an archive among the tables. Unpack it, or pick files by a pattern.")
        if file.suffix in TABLES and (twin := tables.setdefault(file.plain.with_suffix(""), file)) is not file:
            raise SimbenchError(
                f"{root}: {twin.path.name} and {file.path.name} may hold the same judgements. "
                f'Pick the files by a pattern, such as "{root.stem}/*{file.suffix}".'
            )
    return list(tables.values())
