"""A folder of sounds as feature blocks."""

from pathlib import Path

import simbench
from simbench import Block, Frames, Stimuli


def audio_blocks(folder: Path) -> tuple[list[str], dict[str, Block | Frames]]:
    ids, stimuli = Stimuli.from_folder(folder, "sounds")
    return ids, simbench.encode(stimuli)
