"""Which blocks a study's encoders add to those of its dataset."""

from collections.abc import Iterable

from simbench.base.errors import SimbenchError
from simbench.core.encoder import Encoder, default_encoder
from simbench.core.study import Study
from simbench.data.dataset import Dataset


def offered_blocks(study: Study, dataset: Dataset) -> dict[str, Encoder]:
    """The encoder of each block that the feature sets may use. Nothing is encoded here."""
    stimuli = dataset.stimuli
    if stimuli is None:
        if study.encoders:
            raise SimbenchError(
                f"encoders: the dataset {study.dataset.name} gives no sounds, pictures or texts to encode. "
                "Its items must be a folder of them, or a table with a column of text."
            )
        return {}
    listed = {name for features in study.features.values() for name in features.blocks or ()}
    takes_all = any(features.blocks is None for features in study.features.values())
    offered: dict[str, Encoder] = {}
    for encoder in study.encoders.values():
        if takes_all or _may_make(encoder, listed):  # else not even its model's name is looked up
            for name in encoder.blocks:
                if name in offered or name in dataset.blocks:
                    raise SimbenchError(f'{encoder.where}: there is already a block "{name}". Rename the encoder.')
                offered[name] = encoder
    # Beside a spec's own encoders, the default one's blocks are there only for a feature set that lists them.
    unknown = listed - offered.keys() - dataset.blocks.keys()
    if (unknown or not study.encoders) and (default := default_encoder(stimuli)):
        names = [name for name in default.blocks if name in unknown or not study.encoders]
        offered = {name: default for name in names if name not in dataset.blocks} | offered
    return offered


def _may_make(encoder: Encoder, blocks: Iterable[str]) -> bool:
    return any(f"{name}_".startswith(f"{encoder.name}_") for name in blocks)
