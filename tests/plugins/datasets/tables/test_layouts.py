"""One simulated study, written in random layouts: each gives the study's constraints or a refusal, never others.

SIMBENCH_LAYOUTS sets how many layouts are tried.
"""

import json
import os
import shutil
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from simbench import SimbenchError
from simbench_plugins.datasets.tables import tables

pytestmark = pytest.mark.slow

LAYOUTS = int(os.environ.get("SIMBENCH_LAYOUTS", "400"))
RARE = (613, 7200, 16536)  # seeds of ambiguous layouts that so few would miss
ITEMS, PEOPLE, ROWS = 12, 3, 45
TREES = "alder birch cedar elm fir hazel larch maple oak pine rowan yew".split()  # noqa: SIM905
NAMES = {
    "words": TREES,
    "codes": [f"s{item:02}" for item in range(ITEMS)],
    "files": [f"img/{tree}.png" for tree in TREES],
    "from 0": [str(item) for item in range(ITEMS)],
    "from 1": [str(item + 1) for item in range(ITEMS)],
}

study = np.random.default_rng(0)
POINTS = study.normal(size=(ITEMS, 2))
DISTANCES = np.linalg.norm(POINTS[:, None] - POINTS, axis=2)
WHO = np.repeat(np.arange(PEOPLE), ROWS // PEOPLE)
ANSWERS = np.array([study.permutation(ITEMS)[:5] for _ in range(ROWS)])  # the anchor, then from near to far
PAIRS = np.array(list(combinations(range(ITEMS), 2)))
RATED = np.round(DISTANCES[*PAIRS.T] * study.uniform(1, 2, (PEOPLE, 1)) + study.uniform(0, 1, (PEOPLE, len(PAIRS))), 2)
PILES = study.integers(1, 4, (PEOPLE, ITEMS))


def from_distances(matrices):
    triples = [(a, n, f) for a in range(ITEMS) for n in range(ITEMS) for f in range(ITEMS) if len({a, n, f}) == 3]
    return Counter((a, n, f) for own in matrices for a, n, f in triples if own[a, n] < own[a, f])


def squares():
    stack = np.zeros((PEOPLE, ITEMS, ITEMS))
    stack[:, *PAIRS.T] = RATED
    return stack + stack.transpose(0, 2, 1)


RATED_TRUTH = from_distances(squares())
SORTED_TRUTH = from_distances(PILES[:, :, None] != PILES[:, None, :])


@dataclass
class Written:
    """Columns by name. `options` are those that a user who understands the file would write."""

    kind: str
    truth: Counter
    columns: dict
    who: np.ndarray | None
    options: dict = field(default_factory=dict)
    shuffled: bool = False  # whether the names alone tell the columns apart
    needs_header: bool = False


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def answered(rng, names, options, places, option_names):
    """A column that says which option was chosen, and the options that read it."""
    n = options.shape[1]
    name = pick(rng, "choice", "response", "key_resp.keys", "Answer.pick", "button", "y", "Q1", "selected", "Antwort")
    way = pick(rng, "id", "from 0", "from 1", "side", "name", "keys", "codes", "words", "wrapped")
    if way == "id":
        return name, names[options[np.arange(len(places)), places]], {}
    sides = ["left", "right"] if n == 2 else ["left", "middle", "right"]
    texts = {
        "from 0": [0, 1, 2],
        "from 1": [1, 2, 3],
        "side": sides,
        "name": option_names,
        "keys": pick(rng, "fjk", "zm/", "apq"),
        "codes": [70, 74, 75],
        "words": ["links", "rechts", "unten"],
        "wrapped": [f"['{side}']" for side in sides],
    }[way][:n]
    given = (
        {"keys": list(texts)}
        if way in ("keys", "codes", "words")
        else {"first_position": texts[0]}
        if "from" in way
        else {}
    )
    return name, np.array(list(texts), dtype=object)[places], given


def three_items(rng, names):
    kind = pick(rng, "triplets", "triplets", "odd-one-out")
    rows, is_odd = ANSWERS[:, :3], kind == "odd-one-out"
    truth = Counter(map(tuple, [*rows.tolist(), *(rows[:, [1, 0, 2]].tolist() if is_odd else ())]))
    way = pick(rng, "sorted", "chosen", "chosen", "chosen", "counts", "listed", "winner", "loser")
    if way == "sorted":
        named = [("anchor", "near", "far"), ("query", "positive", "negative"), ("head", "winner", "loser")]
        header = pick(rng, *([("a", "b", "odd")] if is_odd else named), ("item1", "item2", "item3"))
        columns = dict(zip(header, names[rows].T, strict=True))
        return Written(kind, truth, columns, WHO, {"columns": list(header)}, header[0] != "item1")
    order = np.array([rng.permutation(3 if is_odd else 2) for _ in rows])
    options = np.take_along_axis(rows[:, 0 if is_odd else 1 :], order, axis=1)
    places = order.argmax(axis=1) if is_odd else order.argmin(axis=1)
    if is_odd:
        header = pick(rng, ("left", "middle", "right"), ("image1", "image2", "image3"), ("A", "B", "C"))
    else:
        sides = pick(rng, ("left", "right"), ("option_1", "option_2"), ("imgA", "imgB"), ("Input.left", "Input.right"))
        header = (pick(rng, "ref", "target", "stimulus", "Anchor"), *sides)
    shown = options if is_odd else np.column_stack([rows[:, 0], options])
    columns, spec = dict(zip(header, names[shown].T, strict=True)), {"columns": list(header)}
    own = list(header[-options.shape[1] :])
    if way == "counts":
        counts = pick(rng, [f"{name}_votes" for name in own], [f"n{at + 1}" for at in range(len(own))])
        form = pick(rng, int, bool)
        columns |= {name: (places == at).astype(form) for at, name in enumerate(counts)}
        return Written(kind, truth, columns, WHO, spec | {"counts": counts}, True)
    if way == "winner" and not is_odd:
        columns |= {"winner": names[rows[:, 1]], "loser": names[rows[:, 2]]}
        return Written(kind, truth, columns, WHO, {"columns": [header[0], "winner", "loser"]}, True, True)
    if way == "loser" and not is_odd:
        name = pick(rng, "loser", "most_different", "not_chosen")
        return Written(kind, truth, columns | {name: names[rows[:, 2]]}, WHO, spec | {"choice": name}, True, True)
    name, cells, given = answered(rng, names, options, places, own)
    is_by_name = cells[0] in own or "links" in given.get("keys", ())
    if way == "listed" and not is_by_name:
        columns = {key: one for key, one in columns.items() if key not in own}
        columns["choices"] = [json.dumps(one.tolist()) for one in names[options]]
        spec = {"columns": list(columns)}
    return Written(kind, truth, columns | {name: cells}, WHO, spec | given | {"choice": name}, True, is_by_name)


def rankings(rng, names):
    chosen = pick(rng, 4, 4, 2)
    truth = Counter(
        (row[0], row[a], row[b]) for row in ANSWERS.tolist() for a, b in combinations(range(1, 5), 2) if a <= chosen
    )
    header, way = (
        ["ref", "opt1", "opt2", "opt3", "opt4"],
        pick(rng, "sorted", "names", "ids", "places", "letters", "clicks", "ranks", "long"),
    )
    if way == "long":
        ranks = np.tile([1, 2, 3, 4] if chosen == 4 else [1, 2, None, None], ROWS)
        columns = {"anchor": names[ANSWERS[:, 0]].repeat(4), "item": names[ANSWERS[:, 1:]].ravel(), "rank": ranks}
        columns["trial"] = np.arange(ROWS).repeat(4)
        return Written("rankings", truth, columns, WHO.repeat(4), {"columns": ["anchor", "item"]}, True, True)
    if way == "sorted":
        columns = dict(zip(["query", "r1", "r2", "r3", "r4"], names[ANSWERS].T, strict=True))
        spec = {"columns": list(columns), "chosen": chosen}
        return Written("rankings", truth, columns | {"n_select": np.full(ROWS, chosen)}, WHO, spec, True, True)
    order = np.array([rng.permutation(4) for _ in ANSWERS])
    shown = np.column_stack([ANSWERS[:, 0], np.take_along_axis(ANSWERS[:, 1:], order, axis=1)])
    columns, clicks = dict(zip(header, names[shown].T, strict=True)), order.argsort(axis=1)[:, :chosen]
    if way == "ranks":
        ranks = {f"rank{at + 1}": np.where(order[:, at] < chosen, order[:, at] + 1, None) for at in range(4)}
        return Written(
            "rankings", truth, columns | ranks, WHO, {"columns": header, "ranks": list(ranks)}, True, chosen < 4
        )
    if way == "letters":
        cells = [pick(np.random.default_rng(chosen), "", "-").join("ABCD"[at] for at in own) for own in clicks]
        return Written("rankings", truth, columns | {"seq": cells}, WHO, {"columns": header, "order": "seq"}, True)
    if way == "clicks":
        picks = {f"click{at + 1}": own + 1 for at, own in enumerate(clicks.T)}
        spec = {"columns": header, "order": list(picks), "first_position": 1}
        return Written("rankings", truth, columns | picks, WHO, spec, True, True)
    lists = {"names": np.array(header[1:])[clicks], "ids": names[ANSWERS[:, 1 : chosen + 1]], "places": clicks}[way]
    write, name = (
        pick(rng, json.dumps, str, lambda own: ";".join(map(str, own))),
        pick(rng, "clicks", "response", "seq"),
    )
    spec = {"columns": header, "order": name} | ({"first_position": 0} if way == "places" else {})
    return Written(
        "rankings", truth, columns | {name: list(map(write, lists.tolist()))}, WHO, spec, True, way == "names"
    )


def ratings(rng, names):
    way, spec = pick(rng, "long", "long", "by person", "by pair"), {"higher": "different"}
    first, second = pick(rng, ("item1", "item2"), ("Sound A", "Sound B"), ("i", "j"), ("left", "right"))
    if way == "long":
        value = pick(rng, "rating", "dissimilarity", "slider", "Q2")
        columns = {first: np.tile(names[PAIRS[:, 0]], PEOPLE), second: np.tile(names[PAIRS[:, 1]], PEOPLE)}
        who = np.arange(PEOPLE).repeat(len(PAIRS))
        return Written(
            "ratings",
            RATED_TRUTH,
            columns | {value: RATED.ravel()},
            who,
            spec | {"columns": [first, second, value]},
            True,
        )
    if way == "by person":
        columns = {first: names[PAIRS[:, 0]], second: names[PAIRS[:, 1]]} | {
            f"P{at}": own for at, own in enumerate(RATED)
        }
        return Written("ratings", RATED_TRUTH, columns, None, spec | {"columns": list(columns)})
    joint = pick(rng, "_", " vs ", "-")
    columns = {joint.join(names[pair]): own for pair, own in zip(PAIRS, RATED.T, strict=True)}
    return Written("ratings", RATED_TRUTH, columns, np.arange(PEOPLE), spec, True, True)


def sortings(rng, names):
    way = pick(rng, "long", "by person", "by item")
    if way == "long":
        name = pick(rng, "class", "pile", "k")
        columns = {"item": np.tile(names, PEOPLE), name: PILES.ravel()}
        return Written(
            "labels", SORTED_TRUTH, columns, np.arange(PEOPLE).repeat(ITEMS), {"columns": list(columns)}, True
        )
    if way == "by person":
        people = pick(rng, ["S1", "S2", "S3"], ["ana", "ben", "cho"])
        columns = {"item": names} | dict(zip(people, PILES, strict=True))
        return Written("labels", SORTED_TRUTH, columns, None, {"participant": people, "columns": {"item": "item"}})
    return Written("labels", SORTED_TRUTH, dict(zip(names, PILES.T, strict=True)), np.arange(PEOPLE), {}, True, True)


def with_bookkeeping(rng, written):
    """The table with a participant and some of the columns that logs carry, before or after the rest."""
    frame, spec = pd.DataFrame(written.columns), dict(written.options)
    rows, extra = len(frame), {}
    if written.who is not None:
        name = pick(rng, "participant", "Subject", "WorkerId", "who")
        extra[name] = pick(rng, written.who + 1, np.array(["ana", "ben", "cho"])[written.who])
        spec["participant"] = name
    offered = {
        "rt": np.round(rng.uniform(0.3, 4, rows), 3),
        "response_time": rng.integers(300, 4000, rows),
        "row_number": np.arange(rows) + rng.integers(2),
        "timestamp": [f"2031-03-04 10:{at % 60:02}" for at in range(rows)],
        "condition": np.array(["quiet", "noisy"])[np.arange(rows) * 2 // rows],
        "confidence": rng.integers(1, 4, rows),
        "platform": ["web"] * rows,
    }
    extra |= {name: cells for name, cells in offered.items() if rng.random() < 0.25 and written.kind != "labels"}
    has_header = written.needs_header or rng.random() < 0.75
    before = [name for name in extra if rng.random() < 0.4]
    order = [*before, *frame.columns, *(name for name in extra if name not in before)]
    if has_header and written.shuffled and rng.random() < 0.3:
        order = list(rng.permutation(order))
    frame = frame.assign(**extra)[order]
    if has_header and "choice" in spec and rng.random() < 0.3:  # a log also has rows of instructions
        other = pd.DataFrame({"screen": ["welcome", "break", "thanks"]}, [-1, rows / 2, rows])
        frame = pd.concat([frame.astype(object).assign(screen="trial"), other]).sort_index().reset_index(drop=True)
    if not has_header:
        spec["groups"] = [name for name in extra if name != spec.get("participant")]
        places = {name: place for place, name in enumerate(order, 1)}
        for key in ("columns", "choice", "counts", "order", "ranks", "participant", "groups"):
            given = spec.get(key)
            if isinstance(given, dict):
                spec[key] = {role: places[name] for role, name in given.items()}
            elif given:
                spec[key] = [places[name] for name in given] if isinstance(given, list) else places[given]
    return frame, has_header, spec


def saved(rng, frame, has_header):
    way = pick(
        rng, "csv", "csv", "tsv", "semicolons", "several", "zip", *["json", "jsonl", "parquet", "frame"] * has_header
    )
    if way == "frame":
        return frame
    if way in ("json", "jsonl"):
        frame.to_json(f"a.{way}", orient="records", lines=way == "jsonl")
    elif way == "parquet":
        frame.to_parquet("a.parquet")
    elif way in ("several", "zip"):
        shutil.rmtree("a.several", ignore_errors=True)
        Path("a.several").mkdir()
        with zipfile.ZipFile("a.zip", "w") as archive:
            half = len(frame) // 8 * 4 or 1
            for name, part in (("early", frame[:half]), ("late", frame[half:])):
                part.to_csv(f"a.several/{name}.csv", index=False, header=has_header)
                archive.write(f"a.several/{name}.csv")
    else:
        form = {"csv": {}, "tsv": {"sep": "\t"}, "semicolons": {"sep": ";", "decimal": ","}}[way]
        frame.to_csv(f"a.{way}", index=False, header=has_header, **form)
    return Path(f"a.{way}")


def matrices(rng, names):
    """Each person's matrix, in an order of its own where the file can name the items."""
    order, way = (
        rng.permutation(ITEMS),
        pick(rng, "stack", "last axis", "condensed", "rows", "named", "files", "struct"),
    )
    own = squares()[:, order][:, :, order]
    if way in ("stack", "last axis", "condensed"):
        np.save("m.npy", {"stack": squares(), "last axis": np.moveaxis(squares(), 0, 2), "condensed": RATED}[way])
        return Path("m.npy"), False
    if way == "rows":
        pd.DataFrame(RATED, ["ana", "ben", "cho"]).to_csv(
            "m.csv", header=pick(rng, True, False), index=pick(rng, True, False)
        )
        return Path("m.csv"), False
    if way == "files":
        Path("m").mkdir(exist_ok=True)
        for person, values in enumerate(own):
            values = np.where(pick(rng, np.ones_like(values), np.tri(ITEMS), 1 - np.tri(ITEMS)), values, np.nan)
            pd.DataFrame(values, names[order], names[order]).to_csv(f"m/{person}.csv")
        return Path("m"), True
    rdms = (
        own[:, *PAIRS.T]
        if way == "named"
        else np.array([(one, f"p{at}") for at, one in enumerate(own)], [("RDM", "O"), ("name", "O")])
    )
    savemat("m.mat", {"rdms": rdms, "stimuli": names[order].astype(object)})
    return Path("m.mat"), True


def attempt(names, truth, **options):
    """The message of a refusal, or nothing if the study was read rightly."""
    try:
        made = tables(**options)
    except SimbenchError as error:
        return str(error), None
    place = {name: item for item, name in enumerate(names)}
    items = np.array([place.get(name, -1) for name in made.ids])
    assert Counter(map(tuple, items[made.constraints.triplets].tolist())) == truth, made.schema
    return "", made


def one_layout(seed):
    """Try a layout with none of the options that it needs, some, or all. Gives which, and any refusal."""
    rng = np.random.default_rng(seed)
    style = pick(rng, *NAMES)
    names, spec = np.array(NAMES[style], dtype=object), {}
    if style.startswith("from") and rng.random() < 0.5:
        np.save("items.npy", POINTS)
        base, spec = {"items": Path("items.npy")}, {"first_id": int(names[0])}
    elif rng.random() < 0.8:
        np.savez("items.npz", ids=names.astype(str), points=POINTS)
        base = {"items": Path("items.npz")}
    else:
        Path("items.csv").write_text(
            "id,x,y\n" + "".join(f"{n},{x},{y}\n" for n, (x, y) in zip(names, POINTS, strict=True))
        )
        base = {"items": Path("items.csv")}
    write = pick(rng, three_items, three_items, three_items, rankings, ratings, sortings, matrices)
    if write is matrices:
        path, is_named = matrices(rng, names)
        base, truth = base | {"judgements": path, "kind": "matrix", "higher": "different"} | spec, RATED_TRUTH
    else:
        written, is_named = write(rng, names), True
        frame, has_header, options = with_bookkeeping(rng, written)
        base |= {
            "judgements": saved(rng, frame, has_header),
            "kind": written.kind,
            "higher": options.pop("higher", None),
        }
        spec, truth = spec | options, written.truth
    if is_named and rng.random() < 0.25:
        del base["items"]
    given = pick(rng, "none", "none", "some", "some", "all")
    some = {key: one for key, one in spec.items() if key != "keys" and rng.random() < 0.5}
    refusal, made = attempt(names, truth, **base | {"none": {}, "some": some, "all": spec}[given])
    if made is not None and given == "none" and rng.random() < 0.3:  # what `init` writes reads the same
        assert not attempt(names, truth, **base | made.schema.options)[0]
    return given, refusal


def test_every_layout_gives_the_studys_constraints_or_a_refusal():
    refusals = {"none": [], "some": [], "all": []}
    for seed in [*range(LAYOUTS), *RARE]:
        try:
            given, refusal = one_layout(seed)
        except Exception as error:
            error.add_note(f"in layout {seed}")
            raise
        refusals[given].append(refusal)
    refused = {given: np.mean([*map(bool, own)]) for given, own in refusals.items()}
    print(f"{LAYOUTS} layouts; the share refused, by the options given: {refused}")
    assert refused["none"] < 0.7 and refused["all"] < 0.03, [*filter(None, refusals["all"])][:5]
