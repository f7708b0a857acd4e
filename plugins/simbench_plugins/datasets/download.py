"""Public files: from the folder that `SIMBENCH_DATA` names, else downloaded once to the user's cache."""

import hashlib
import os
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import simbench
from simbench import SimbenchError

PAUSES = (0.5, 1, 3)  # the seconds before each further try
LONGEST_PAUSE = 30  # that a server may ask for
TIMEOUT = 10, 30  # to connect, and between two pieces
PASSING = {408, 425, 429, 500, 502, 503, 504}
AT_ONCE = 6


class _Fault(Exception):
    """Why a download failed. One that may pass has the `pause` that the server asks for, or 0."""

    def __init__(self, cause: str, pause: float | None = 0) -> None:
        super().__init__(cause)
        self.pause = pause


@dataclass(frozen=True)
class PublicFile:
    """The file `name` at the address `base`, kept in the sub-folder `folder`. A download must match `sha256`."""

    folder: str
    name: str
    base: str
    sha256: str

    @property
    def url(self) -> str:
        return self.base + quote(self.name)

    @property
    def cached(self) -> Path:
        """Where a download goes."""
        return simbench.cache_folder("data") / self.folder / self.name

    def own_copy(self) -> Path | None:
        """The copy under `SIMBENCH_DATA`, which is taken as it is. A table may be gzipped."""
        root = os.environ.get("SIMBENCH_DATA")
        names = [self.name, f"{self.name}.gz"] if self.name.endswith((".csv", ".txt")) else [self.name]
        paths = [Path(root).expanduser() / self.folder / name for name in names] if root else []
        return next((path for path in paths if path.is_file()), None)

    def at_hand(self) -> bool:
        """Whether it can be read without the network."""
        return self.own_copy() is not None or self.cached.is_file()

    def fetch(self) -> Path:
        """The file's path, after downloading it if need be."""
        return fetch_all([self])[0]

    @contextmanager
    def reading(self) -> Iterator[Path]:
        """Yield the file's path, and blame the file for whatever goes wrong in reading it."""
        path = self.fetch()
        with expecting(path, f"the published {self.name}"):
            yield path

    def _intact_copy(self) -> Path | None:
        return self.own_copy() or (self.cached if self._is_at(self.cached) else None)

    def _is_at(self, path: Path) -> bool:
        try:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
        except OSError:
            return False

    def _download(self) -> Path:
        pauses = list(PAUSES)
        while True:
            try:
                with simbench.replacing(self.cached) as partial:
                    _stream(self.url, partial)
                    if not self._is_at(partial):
                        raise _Fault("what arrived does not have the published checksum")
                return self.cached
            except _Fault as fault:
                if fault.pause is None or not pauses:
                    raise SimbenchError(self._advice(str(fault))) from fault
                time.sleep(max(pauses.pop(0), min(fault.pause, LONGEST_PAUSE)))

    def _advice(self, cause: str) -> str:
        other = " The file that is there now is not the published one." * self.cached.is_file()
        return (
            f"cannot download {self.url} ({cause}). Try again, or get {self.name} elsewhere and put it in "
            f"{self.cached.parent}, or in {self.folder}/ below a folder that SIMBENCH_DATA names.{other}"
        )


def _stream(url: str, path: Path) -> None:
    import requests

    try:
        with path.open("wb") as file, requests.get(url, stream=True, timeout=TIMEOUT) as response:
            if not response.ok:
                asked = response.headers.get("Retry-After", "")
                pause = (int(asked) if asked.isdecimal() else 0) if response.status_code in PASSING else None
                raise _Fault(f"the server answers {response.status_code} {response.reason}", pause)
            file.writelines(response.iter_content(1 << 16))
    except requests.ConnectionError as error:
        raise _Fault(f"no connection to its host: {type(error).__name__}") from error
    except requests.RequestException as error:
        raise _Fault(f"the transfer broke off: {type(error).__name__}") from error


def fetch_all(files: Sequence[PublicFile]) -> list[Path]:
    """The files' paths. Those that are missing are downloaded side by side, and equal ones only once."""
    copies = [file._intact_copy() for file in files]
    found = {file.sha256: copy for file, copy in zip(files, copies, strict=True) if copy}
    missing = {file.sha256: file for file in files if file.sha256 not in found}
    if missing:
        first, *others = missing.values()
        what = f"{first.name} and {len(others)} more files" if others else first.name
        print(f"Downloading {what} to {simbench.cache_folder('data')}", file=sys.stderr, flush=True)
        found[first.sha256] = first._download()  # alone, so that a host that is gone is asked for one file only
        pool = ThreadPoolExecutor(AT_ONCE)
        try:
            found |= zip([file.sha256 for file in others], pool.map(PublicFile._download, others), strict=True)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    return [copy or found[file.sha256] for file, copy in zip(files, copies, strict=True)]


@contextmanager
def expecting(where: Path | str, what: str) -> Iterator[None]:
    """Turn a reader's failure, of whichever type its library raises, into a message about the file."""
    try:
        yield
    except SimbenchError:
        raise
    except Exception as error:
        raise SimbenchError(
            f"{where}: cannot read it as {what} ({type(error).__name__}: {error}). Replace it with an intact copy."
        ) from error
