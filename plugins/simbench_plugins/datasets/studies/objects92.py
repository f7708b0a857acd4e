"""Dissimilarities of 92 pictured objects (Kriegeskorte and colleagues, 2008; Mur and colleagues, 2013)."""

import numpy as np
from pydantic import PositiveInt

import simbench
from simbench import Block, Dataset, Stimuli
from simbench_plugins.datasets.studies.register import register

FLAGS = ("human", "face", "animal", "natural")


def objects92(*, sample: PositiveInt | None = None) -> Dataset:
    """16 people's dissimilarities of all pairs of 92 pictures, from faces to tools (MIT).

    The pictures are by Kriegeskorte and colleagues (2008), and the judgements by Mur and colleagues (2013). The ids
    count from 1, the label is `category`, and the block `categories` has four flags. Every `participant` judged every
    pair, so it has a noise ceiling. Broad categories explain much of it.

    sample: the most constraints to derive for a side of a fold. A correlation always counts every rating.
    """
    from scipy.io import loadmat

    files = register()["objects92"]
    with files["Kriegeskorte_Neuron2008_supplementalData.mat"].reading() as path:
        objects = loadmat(path, simplify_cells=True)["stimuli_92objs"]
        flags = Block(np.array([[each[flag] for flag in FLAGS] for each in objects]), FLAGS)
        labels = {"category": [each["category"] for each in objects]}
        stimuli = Stimuli("pictures", [np.ascontiguousarray(each["image"]) for each in objects])
    with files["92_behavRDMs.mat"].reading() as path:
        people = loadmat(path, simplify_cells=True)["rdms_behav_92"]
        constraints = simbench.judgements.matrix([each["RDM"] for each in people], higher="different", sample=sample)
    ids = [str(number + 1) for number in range(len(objects))]
    return Dataset(ids, {"categories": flags}, constraints, labels, stimuli=stimuli)
