"""Public files: from the folder that `SIMBENCH_DATA` names, else downloaded once to the user's cache."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import simbench
from simbench import SimbenchError


@dataclass(frozen=True)
class PublicFile:
    """The file `name` at the address `base`, kept in the sub-folder `folder`. A download must match `sha256`."""

    folder: str
    name: str
    base: str
    sha256: str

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
        if own := self.own_copy():
            return own
        import pooch

        url = self.base + quote(self.name)
        try:
            return Path(pooch.retrieve(url, f"sha256:{self.sha256}", self.name, self.cached.parent))
        except (OSError, ValueError) as error:  # pooch reports a wrong checksum as a ValueError
            raise SimbenchError(
                f"cannot download {url} ({error}). Try again, or get {self.name} elsewhere and put it in "
                f"{self.cached.parent}, or in {self.folder}/ below a folder that SIMBENCH_DATA names."
            ) from error

    @contextmanager
    def reading(self) -> Iterator[Path]:
        """Yield the file's path, and blame the file for whatever goes wrong in reading it."""
        path = self.fetch()
        with expecting(path, f"the published {self.name}"):
            yield path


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
