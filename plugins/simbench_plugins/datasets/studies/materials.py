"""The appearance of rendered materials (Lagunas and colleagues, 2019)."""

import json
from typing import Literal

import numpy as np

import simbench
from simbench import Dataset, Stimuli
from simbench_plugins.datasets.download import fetch_all
from simbench_plugins.datasets.studies.register import files_in, register, stems


def materials(*, judgements: Literal["majority", "votes"] = "majority") -> Dataset:
    """104,692 votes on which of two materials looks more like a third, with 100 pictures (GPL-2.0).

    The data is by Lagunas and colleagues (2019), whose sides are the grouping `split`. That split tests 261 triples
    that it also trains on, with another anchor, so it flatters. It serves to compare with their figures.

    judgements: "majority" gives a constraint for each question that is not tied, weighted by its net votes, so that
        `accuracy` is the share of majorities predicted. "votes" gives one for each option with its own votes, so that
        `weighted_accuracy` is the share of votes predicted, and has a noise ceiling.
    """
    questions, votes, split = [], [], []
    for side in ("train", "test"):
        with register()["materials"][f"answers_processed_{side}.json"].reading() as path:
            content = json.loads(path.read_bytes())
            questions += content["answers"]
            votes += content["agreement"]
            split += [side] * len(content["answers"])
    counts = np.array(votes)
    weights = counts - counts.min(axis=1, keepdims=True) if judgements == "majority" else counts
    question, option = np.nonzero(weights)
    triplets = np.take_along_axis(np.array(questions)[question], np.array([[0, 1, 2], [0, 2, 1]])[option], axis=1)
    constraints = simbench.judgements.triplets(
        triplets, weights[question, option], {"split": np.array(split)[question]}
    )
    read = {"judgements": int(counts.sum()), "questions": len(counts)}
    if judgements == "majority":
        read["tied questions left out"] = len(counts) - len(question)
    pictures = files_in("materials/images")
    stimuli = Stimuli("pictures", fetch_all(pictures))
    return Dataset(stems(pictures), {}, constraints.replace(votes=True, counts=read), stimuli=stimuli)
