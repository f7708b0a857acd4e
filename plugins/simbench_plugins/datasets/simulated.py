"""Simulated music and simulated listeners, whose true weights are known."""

from string import ascii_uppercase
from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

import simbench
from simbench import Array, Block, Dataset, Indices, SimbenchError

SHARES = {"timbre": 0.4, "harmony": 0.25, "rhythm": 0.15, "tags": 0.2}
STYLES = ("Ambient", "Baroque", "Blues", "Folk", "Jazz", "Metal", "Raga", "Techno")
CHUNK_VALUES = 1_000_000
# The pair that is left when the first, second or third item is the odd one out, followed by that item.
ANSWERS = np.array([[1, 2, 0], [0, 2, 1], [0, 1, 2]])


def simulated(
    *,
    items: Annotated[int, Field(ge=3)] = 300,
    judgements: Annotated[int, Field(ge=1, le=simbench.MAX_CONSTRAINTS // 2)] = 1000,
    columns: Annotated[int, Field(ge=len(SHARES))] = 24,
    listeners: PositiveInt = 20,
    countries: Annotated[int, Field(ge=1, le=len(ascii_uppercase))] = 1,
    repeats: PositiveInt = 1,
    noise: NonNegativeFloat = 0.2,
    seed: NonNegativeInt = 0,
) -> Dataset:
    """Simulated songs, and noisy listeners who pick the odd one out of three.

    A listener takes the two songs that are nearest by a weighted squared distance as the pair. The blocks are timbre,
    harmony, rhythm and tags; the groupings are `participant` and, with several countries, `country`.

    items: the number of songs.
    judgements: the number of answers; each gives two constraints.
    columns: the number of features in all four blocks together.
    listeners: the number of participants.
    countries: the number of listener groups (A, B, ...), each with weights of its own.
    repeats: how many answers each question gets, from different listeners as far as there are enough.
    noise: the scale of the error in each perceived distance, in standard deviations of the distances.
    seed: the same seed gives the same songs, weights and answers.
    """
    if countries > listeners:
        raise SimbenchError(f"{countries} countries need at least as many listeners, not {listeners}.")
    simbench.require_memory(24 * items * columns, f"{items} items of {columns} columns", "Simulate fewer.")
    rng = np.random.default_rng([seed, 0])
    styles = rng.integers(len(STYLES), size=items)
    blocks = _blocks(styles, columns, rng)
    vectors = np.hstack([block.values for block in blocks.values()])

    question, turn = np.divmod(np.arange(judgements), repeats)
    shown = _triples(items, question[-1] + 1, rng)[question]
    listener = (rng.integers(listeners, size=question[-1] + 1)[question] + turn) % listeners
    country = listener % countries
    answers = np.empty_like(shown)
    for number, weights in enumerate(true_weights(columns, countries, seed)):
        answers[country == number] = _answer(shown[country == number], vectors * np.sqrt(weights), noise, rng)

    groups = {"participant": listener}
    if countries > 1:
        groups["country"] = np.array(list(ascii_uppercase))[country]
    return Dataset(
        ids=[f"song{number}" for number in range(items)],
        blocks=blocks,
        constraints=simbench.judgements.odd_one_out(answers, groups=groups),
        labels={"title": [f"Simulated {STYLES[style]} No. {number}" for number, style in enumerate(styles)]},
    )


def true_weights(columns: int, countries: int = 1, seed: int = 0) -> Array:
    """The listeners' weights on the squared differences, as countries × columns. Each row has a mean of 1."""
    rng = np.random.default_rng([seed, 1])
    falling = np.exp(-10 * np.arange(columns) / columns)  # a few columns matter, so equal weights do badly
    return np.array([rng.permutation(falling / falling.mean()) for _ in range(countries)])


def _blocks(styles: Indices, columns: int, rng: Generator) -> dict[str, Block]:
    """Songs scatter around their style. Every column has about unit variance, but for the tags, which are 0 or 1."""
    values = 0.5 * rng.normal(size=(len(STYLES), columns))[styles] + 0.85 * rng.normal(size=(len(styles), columns))
    spare = np.round(np.cumsum(list(SHARES.values())) * (columns - len(SHARES))).astype(int)
    ends = spare + np.arange(1, len(SHARES) + 1)
    return {
        name: Block(np.heaviside(part - 0.3, 0) if name == "tags" else part)
        for name, part in zip(SHARES, np.split(values, ends[:-1], axis=1), strict=True)
    }


def _triples(items: int, count: int, rng: Generator) -> Indices:
    """Rows of three distinct items, all equally likely."""
    first, second, third = (rng.integers(items - taken, size=count) for taken in range(3))
    second += second >= first
    third += third >= np.minimum(first, second)
    third += third >= np.maximum(first, second)
    return np.column_stack([first, second, third])


def _answer(shown: Indices, points: Array, noise: float, rng: Generator) -> Indices:
    """Put each row's odd one out last. Gumbel errors make the choice a softmax of the three distances."""
    spread = _opposite_distances(_triples(len(points), 1000, rng), points).std()
    perceived = _opposite_distances(shown, points) - noise * spread * rng.gumbel(size=shown.shape)
    return np.take_along_axis(shown, ANSWERS[perceived.argmin(axis=1)], axis=1)


def _opposite_distances(triples: Indices, points: Array) -> Array:
    """For each item of each triple, the squared distance between the other two."""
    distances = np.empty(triples.shape)
    step = max(1, CHUNK_VALUES // (3 * points.shape[1]))
    for start in range(0, len(triples), step):
        chunk = triples[start : start + step]
        difference = points[chunk[:, ANSWERS[:, 0]]] - points[chunk[:, ANSWERS[:, 1]]]
        distances[start : start + step] = np.einsum("ijk,ijk->ij", difference, difference)
    return distances
