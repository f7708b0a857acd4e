"""The Echo Nest analyses of MagnaTagATune, read straight from their zip: one `<mp3_path>.xml` per clip."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np

from simbench import Array, Block, Frames, SimbenchError
from simbench_plugins.datasets.download import expecting
from simbench_plugins.datasets.tagatune_files import numbered

WIDTH = 12
SEGMENT_ELEMENTS = {"chroma": "pitch", "timbre": "coeff"}
TRACK_ATTRIBUTES = {name: name for name in ("key", "mode", "loudness", "tempo")} | {"time_signature": "timeSignature"}
BLOCKS = (*SEGMENT_ELEMENTS, *TRACK_ATTRIBUTES)
_ABSENT = {name: np.empty((0, WIDTH)) if name in SEGMENT_ELEMENTS else np.array(np.nan) for name in BLOCKS}


def read_analyses(path: Path, mp3_paths: Sequence[str]) -> dict[str, Block | Frames]:
    """The blocks for these clips, whose files alone are unpacked. A clip without a file or segments is a gap."""
    clips, gaps = [], {}
    with ZipFile(path) as archive:
        members = {PurePosixPath(member).name: member for member in archive.namelist()}
        for index, mp3_path in enumerate(mp3_paths):
            member = members.get(f"{PurePosixPath(mp3_path).name}.xml")
            with expecting(f"{path}, {member}", "an Echo Nest analysis"):
                clips.append(_parse(archive.read(member)) if member else _ABSENT)
            if not len(clips[-1]["chroma"]):
                gaps[index] = f"{path}: {mp3_path}.xml {'has no segments' if member else 'is not in it'}"
    if len(gaps) == len(clips):
        raise SimbenchError(f"{gaps[0]}, and no other clip has an analysis either. Use the official archive.")
    whole = {name: Block(np.array([clip[name] for clip in clips]), [name], gaps) for name in TRACK_ATTRIBUTES}
    keys = np.nan_to_num(whole["key"].values.ravel(), nan=-1).astype(int)
    frames = {
        name: Frames([clip[name] for clip in clips], numbered(name, WIDTH), keys if name == "chroma" else None, gaps)
        for name in SEGMENT_ELEMENTS
    }
    return {**frames, **whole}


def _parse(xml: bytes) -> dict[str, Array]:
    document = ElementTree.Element("document")  # so that the search finds a track at the root too
    document.append(ElementTree.fromstring(xml))
    tracks = document.findall(".//{*}track")
    if len(tracks) != 1:
        raise ValueError(f"it has {len(tracks)} track elements, not 1")
    if absent := [attribute for attribute in TRACK_ATTRIBUTES.values() if attribute not in tracks[0].attrib]:
        raise ValueError(f"its track lacks the attribute {absent[0]}")
    clip = {name: np.array(float(tracks[0].attrib[attribute])) for name, attribute in TRACK_ATTRIBUTES.items()}
    segments = tracks[0].findall(".//{*}segment")
    for name, element in SEGMENT_ELEMENTS.items():
        rows = [[float(found.text or "") for found in segment.iterfind(f".//{{*}}{element}")] for segment in segments]
        if wrong := [len(row) for row in rows if len(row) != WIDTH]:
            raise ValueError(f"a segment has {wrong[0]} {element} elements, not {WIDTH}")
        clip[name] = np.reshape(rows, (-1, WIDTH))
    if not all(np.isfinite(values).all() for values in clip.values()):
        raise ValueError("a value is not a finite number")
    if float(clip["key"]) not in range(-1, WIDTH):
        raise ValueError(f"its key is {clip['key']:g}, not one of -1 to {WIDTH - 1}")
    return clip
