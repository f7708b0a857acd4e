"""The files that users ask for. Each replaces only an earlier one of its own kind, never the user's data."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from simbench.base.errors import SimbenchError
from simbench.base.files import replacing

SIGNATURE = b"Made by simbench"


@dataclass(frozen=True)
class Output:
    """A kind of file, which `recognises` tells from any other by its content."""

    name: str
    recognises: Callable[[bytes], bool]

    def is_at(self, path: Path) -> bool:
        try:
            return path.is_file() and self.recognises(path.read_bytes())
        except OSError, csv.Error, zipfile.BadZipFile:
            return False

    def check(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        """Refuse a place that holds something else, or one of the `inputs`. Call it before long work, too."""
        if not path.exists() or (path.is_file() and not path.stat().st_size):
            return
        if any(path.samefile(each) for each in inputs):
            raise SimbenchError(f"{path} is read by the spec, so it is kept. Give another --out.")
        if not self.is_at(path):
            raise SimbenchError(
                f"{path} holds something other than simbench's {self.name}, so it is kept. "
                "Move it, or give another --out."
            )

    def write(self, path: Path, content: bytes | memoryview | str) -> None:
        self.check(path)
        with replacing(path) as partial:
            partial.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def signed(figure: str | bytes) -> bytes:
    """An SVG text, or a PDF or PNG file, with a comment at its end by which `FIGURE` knows it."""
    if isinstance(figure, str):
        return b"%s\n<!-- %s -->\n" % (figure.encode(), SIGNATURE)
    if figure.startswith(b"%PDF"):
        return figure + b"\n% " + SIGNATURE + b"\n%%EOF\n"
    chunk = b"tEXtComment\0" + SIGNATURE
    return figure[:-12] + (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) + figure[-12:]


def _is_cube(content: bytes) -> bool:
    return content.startswith((b"\x89HDF", b"CDF")) and b"run_hash" in content


def _is_model(content: bytes) -> bool:
    return {"format_version.npy", "about.npy"} <= set(zipfile.ZipFile(io.BytesIO(content)).namelist())


def _is_page(content: bytes) -> bool:
    """The pages of format 1 name no generator, and are known by the end of their head."""
    marks = rb'<meta name="generator" content="simbench">|</title>\r?\n<link rel="icon" href="data:,">\r?\n<style>'
    return bool(re.search(marks, content[:10_000]))


def _rows(content: bytes) -> Iterator[list[str]]:
    return filter(None, csv.reader(io.StringIO(content.decode("utf-8-sig", errors="replace"), newline="")))


def _is_weights(content: bytes) -> bool:
    rows = _rows(content)
    header = next(rows, [])
    return header == ["facet", "weight"] or (header[:1] == ["column"] and [row[0] for row in rows] == header[1:])


def _is_coordinates(content: bytes) -> bool:
    header = next(_rows(content), [])
    return header[:1] == ["id"] and "dimension_1" in header and header[-1].startswith("dimension_")


CUBE = Output("cube", _is_cube)
MODEL = Output("model", _is_model)
PAGE = Output("report", _is_page)
SUITE = Output("list of studies", lambda content: b'"simbench": "suite"' in content[:100])
FIGURE = Output("figure", lambda content: SIGNATURE in content[-100:])
WEIGHTS = Output("weights", _is_weights)
COORDINATES = Output("coordinates", _is_coordinates)
