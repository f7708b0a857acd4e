"""From what people answered to constraints, for dataset plugins.

Every conversion takes item indices, counted from 0, and returns `Constraints`. `groups` maps a name to one value per
judgement: numbers, text or a pandas Categorical. A grouping named like one of simbench's own (`odd_one_out`, `ranking`,
`triple`, `constraint`, `component`, `item`) gets the suffix `_column`.
"""

from simbench.judgements.answers import odd_one_out, triplets, votes
from simbench.judgements.derived import LABEL_SAMPLE, labels, matrix, mirror, ratings
from simbench.judgements.graph import consolidate
from simbench.judgements.ranked import rankings, rankings_from_votes
from simbench.judgements.wording import first_in_words, in_words, rating_in_words
from simbench.tables.formats import read_table
from simbench.tables.table import Table

__all__ = [
    "LABEL_SAMPLE",
    "Table",
    "consolidate",
    "first_in_words",
    "in_words",
    "labels",
    "matrix",
    "mirror",
    "odd_one_out",
    "rankings",
    "rankings_from_votes",
    "rating_in_words",
    "ratings",
    "read_table",
    "triplets",
    "votes",
]
