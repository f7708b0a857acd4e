"""Finished cells, one file each, named by the hash of all that made them."""

import hashlib
import json
import zlib
from pathlib import Path

import numpy as np

from simbench.base.files import replacing
from simbench.engine.cell import Cell


class Cache:
    """An entry is a checksum, a line of JSON, and the compressed arrays. One that does not check out is a miss."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, key: str, detailed: bool) -> Cell | None:
        try:
            content = (self.folder / key).read_bytes()
        except OSError:
            return None
        if content[:32] != _checksum(key, content[32:]):
            return None
        head, _, body = content[32:].partition(b"\n")
        values, layout = json.loads(head)
        if not detailed or not values:
            return Cell(values)
        arrays, start, body = {}, 0, zlib.decompress(body)
        for name, kind, shape in layout:
            arrays[name] = np.frombuffer(body, kind, int(np.prod(shape)), start).reshape(shape)
            start += arrays[name].nbytes
        return Cell(values, arrays) if arrays else None

    def put(self, key: str, cell: Cell) -> None:
        layout = [(name, array.dtype.str, array.shape) for name, array in cell.arrays.items()]
        body = zlib.compress(b"".join(array.tobytes() for array in cell.arrays.values()), 1)
        content = json.dumps([cell.values, layout]).encode() + b"\n" + body
        with replacing(self.folder / key, durable=False) as partial:
            partial.write_bytes(_checksum(key, content) + content)


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()
