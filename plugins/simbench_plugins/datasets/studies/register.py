"""The files of each study: `files.toml` has their addresses and checksums."""

import tomllib
from functools import cache
from pathlib import Path

from simbench_plugins.datasets.download import PublicFile


@cache
def register() -> dict[str, dict[str, PublicFile]]:
    """By folder and name, in the order of the list."""
    folders = tomllib.loads(Path(__file__).with_name("files.toml").read_text(encoding="utf-8"))
    return {
        folder: {name: PublicFile(folder, name, table["base"], sha256) for name, sha256 in table["sha256"].items()}
        for folder, table in folders.items()
    }


def files_in(folder: str) -> list[PublicFile]:
    return list(register()[folder].values())


def stems(files: list[PublicFile]) -> list[str]:
    return [Path(file.name).stem for file in files]
