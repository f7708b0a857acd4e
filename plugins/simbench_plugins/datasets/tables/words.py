"""What the words in a column's name say about it."""

import re
from collections.abc import Sequence
from functools import lru_cache


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Names of roles. The earlier one wins, so a role's own name beats its synonyms.
ANCHOR = ("anchor", "reference", "ref", "query", "head", "probe", "sample", "standard", "cue", "target", "seed")
WINNER = ("winner", "chosen", "selected", "picked", "preferred")
LOSER = ("loser", "unchosen", "not_chosen", "unselected", "not_selected", "rejected")
MOST_DIFFERENT = ("most_different", "more_different", "most_dissimilar", "more_dissimilar", "least_similar")
NEAR = (
    *("near", *WINNER, "nearer", "similar", "more_similar", "most_similar", "positive", "pos", "closer", "close"),
    *("nearest", "closest", "more", "best"),
)
FAR = (
    *("far", *LOSER, "farther", "dissimilar", "less_similar", *MOST_DIFFERENT, "negative", "neg", "further"),
    *("farthest", "furthest", "less", "worst"),
)
ODD = ("odd", "odd_one", "odd_one_out", "oddone", "oddoneout", "outlier", "oddball", "ooo", "outsider", "intruder")
# These say which item the experimenter expected. They order the columns, and do not settle what people answered.
EXPECTED, UNEXPECTED = ("match", "same"), ("distractor", "foil", "lure", "different", "nonmatch", "mismatch")
VALUE = ("value", "rating", "similarity", "dissimilarity", "score", "sim", "distance", "response", "answer")
ITEM = ("item", "id", "stimulus", "file", "filename")
CLASS = ("class", "cluster", "label", "category", "folder", "group", "pile", "box", "bin", "bucket")
PARTICIPANT = (
    *("participant", "subject", "subj", "rater", "listener", "user", "worker", "judge", "annotator", "respondent"),
    *("observer", "person", "sub", "pid", "puid", "prolific_pid", "participantid", "subjectid", "workerid", "userid"),
)
# In the names of an array file's variables.
ITEM_NAMES = _set("id ids item items stimuli stimulus stims labels conditions names files filenames sounds words")
PEOPLE = frozenset({*PARTICIPANT, *(f"{word}s" for word in PARTICIPANT), "people"})
IS_RANKED = ("is_ranked", "ranked")
N_CHOSEN = ("n_select", "n_selected", "n_chosen", "n_ranked", "top_k")

# Words that do not change which role a name stands for, as in `Input.anchor_id`.
FILLER = _set(
    "item items clip id ids no nr num number index idx is input data stim stimulus img image picture sound audio "
    "word file filename path url name obj object"
)
OPTION = _set("option options opt alternative alt candidate cand comparison choices")
ANSWER = _set(
    "choice chosen chose choose answer answers ans response resp selected selection select pick picked winner won odd "
    "key keys keypress button pressed press click clicks clicked decision judgement judgment preferred preference "
    "prefers closer nearer outcome result ranking rank ranks"
)
# A 1 in such a column says yes, and is no position.
VERDICT = _set("correct corr accuracy acc agree agrees agreed agreement match is same hit")
TALLY = _set("vote votes numvotes count counts n share prop proportion percent pct fraction frac prob probability wins")
GRADED = _set("slider likert rating ratings scale similarity sim score")
SPREAD = _set("sd std stdev stddev se sem var variance ci iqr n count min max")
SUMMARY = _set("mean average avg median total")
# Whatever stands beside one of these, the column is no answer: `response_time`, `key_resp.rt`.
MEASURE = _set(
    "rt rts reaction time times timestamp date datetime duration latency elapsed started stopped onset offset ms "
    "msec sec secs seconds submit confidence conf certainty difficulty familiarity age gender sex version browser "
    "device hand handedness comment comments feedback type"
)
DESIGN = _set(
    "trial trials session block fold split condition cond question run repeat repetition rep stage phase task study "
    "experiment exp loop list round batch hit assignment row unnamed this status finished progress practice catch "
    "attention consent seed site lab cohort wave day triple"
)
SERIES = (
    ("left", "middle", "right"),
    ("left", "center", "right"),
    ("left", "centre", "right"),
    ("top", "middle", "bottom"),
    ("upper", "lower"),
    ("l", "m", "r"),
    ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"),
    ("one", "two", "three", "four"),
    tuple("abcdefgh"),
    tuple(map(str, range(100))),
)
SIDES = _set("left right top bottom upper lower")
PLACES = frozenset(word for series in SERIES for word in series)


@lru_cache(maxsize=10_000)
def words(name: str) -> tuple[str, ...]:
    """The words and numbers in a name such as `Input.leftImage2`, in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name[:200])
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def standing(name: str, names: Sequence[str], *, numbered: bool = False) -> int | None:
    """How well a column's name fits a role: 0 for the role's own, more for a synonym, and None for neither.

    numbered: a plural or a number may follow, as in `similar_2`.
    """
    own = [word for word in words(name) if not (numbered and word.isdigit())]
    core = [word for word in own if word not in FILLER]
    core = core[1:] if len(core) > 1 and core[0] == "answer" else core
    for penalty, form in enumerate(("_".join(own), "_".join(core))):
        for spelling in (form, form.removesuffix("s")) if numbered else (form,):
            if spelling in names:
                return 2 * names.index(spelling) + penalty
    return None


def is_bookkeeping(name: str) -> bool:
    """Whether a column records when, where or by whom a judgement was made."""
    own = set(words(name))
    if own & MEASURE or standing(name, PARTICIPANT + N_CHOSEN) is not None:
        return True
    if own & {"response", "submission"} and "id" in own and len(own) == 2:
        return True
    return bool(own & DESIGN and not own & (ANSWER | SIDES | {*ANCHOR[:4]})) or own <= {
        "id",
        "no",
        "nr",
        "index",
        "idx",
    }


def in_series(names: Sequence[str]) -> list[int] | None:
    """For names that differ only in a word such as left and right, or 1 and 2: each one's place in that series."""
    each = [words(name) for name in names]
    shared = set.intersection(*map(set, each)) if each else set()
    own = [[word for word in one if word not in shared] for one in each]
    if len(names) < 2 or any(len(one) != 1 for one in own):
        return None
    found = [word for (word,) in own]
    if all(map(str.isdecimal, found)):
        return [int(word) for word in found]
    fitting = [series for series in (*SERIES, tuple("ijkl")) if set(found) <= set(series)]
    return [fitting[0].index(word) for word in found] if fitting else None


def option_asked(name: str, options: Sequence[str]) -> int | None:
    """As `named_option`, for a column on its own. There a number, as in `Q1` or `key_resp_2`, may count questions."""
    own, place = set(words(name)), named_option(name, options)
    if place is None or own & (TALLY | {"chose", "is", "prefers"}) or own >= set(words(options[place])):
        return place
    return named_option(re.sub(r"\d+", " ", name), options)


def named_option(name: str, options: Sequence[str]) -> int | None:
    """The one option that a name such as `left_votes` or `choseB` is about."""
    own, each = set(words(name)), [set(words(option)) for option in options]
    marks = [one - set.intersection(*each) for one in each]
    hits = [place for place, mark in enumerate(marks) if mark and mark - FILLER <= own and mark & own]
    if not hits and len(options) in (2, 3):
        series = [one[::2] if len(options) == 2 and len(one) == 3 else one[: len(options)] for one in SERIES[:-1]]
        in_order = not any(mark & SIDES for mark in marks)
        hits = sorted({place for one in series for place, word in enumerate(one) if word in own and in_order})
    return hits[0] if len(hits) == 1 else None
