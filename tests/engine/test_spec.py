"""Reading specs: formats, errors, limits and installed plugins."""

import json
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from simbench import SimbenchError
from simbench.core.study import load_study

DATASET = "dataset: {use: simulated, items: 30, judgements: 60, columns: 6}\n"
MINIMAL = DATASET + "algorithms: {euclidean: }\n"
OFFER = """
import simbench

@simbench.hookimpl
def simbench_learners():
    return {"twin": lambda train, rng: None}
"""


@pytest.mark.slow
def test_toml_and_yaml_give_the_same_cube(run, write):
    toml = 'dataset = { use = "simulated", items = 30, judgements = 60, columns = 6 }\n[algorithms.euclidean]'
    first, second = run(write("study.toml", toml)), run(write("study.yaml", MINIMAL), "other")
    assert first.drop_vars("fit_seconds").identical(second.drop_vars("fit_seconds"))


@pytest.mark.parametrize(
    ("text", "place", "hint"),
    [
        (MINIMAL + "seeed: 1", "seeed", "Did you mean seed?"),
        (MINIMAL + "metric: acuracy", "metric", "Did you mean accuracy?"),
        (MINIMAL + "sizes: [10, 0]", "sizes[1]", "greater than 0"),
        (MINIMAL + "samplings: {B: {use: grops}}", "samplings.B.use", "Did you mean groups?"),
        (MINIMAL + "samplings: {groups: {fold: 3}}", "samplings.groups.fold", "Did you mean folds?"),
        (MINIMAL + "features: {f: {transforms: [pac]}}", "features.f.transforms[0].use", "Did you mean pca?"),
        (MINIMAL + "features: {f: {facets: {tags: jacard}}}", "features.f.facets.tags.use", "Did you mean jaccard?"),
        ("dataset: simulatd\nalgorithms: {euclidean: }", "dataset.use", "Did you mean simulated?"),
        (DATASET, "algorithms", "required"),
        (DATASET + "algorithms: {smv: }", "algorithms.smv.use", "Did you mean svm?"),
        (DATASET + "algorithms: {svm: {c: 1}}", "algorithms.svm.c", "Did you mean C?"),
        (DATASET + "algorithms: {svm: {C: true}}", "algorithms.svm.C", "should be a number"),
        (DATASET + "algorithms: {svm: {features: al}}", "algorithms.svm.features", "Did you mean all?"),
        (DATASET + "algorithms: {svm: {grid: {c: [1]}}}", "algorithms.svm.grid.c", "Did you mean C?"),
        (DATASET + "algorithms: {svm: {grid: {C: [1, -1]}}}", "algorithms.svm.grid.C", "not -1"),
        (DATASET + "algorithms: {svm: {tune: {c: [1]}}}", "algorithms.svm.tune.c", "Did you mean C?"),
        (DATASET + "algorithms: {svm: {tune: {C: [1, 2, x]}}}", "algorithms.svm.tune.C", "not 'x'"),
        (DATASET + "algorithms: {svm: {C: 1, tune: {C: [1]}}}", "algorithms.svm.tune.C", "set twice"),
        (DATASET + "algorithms: {svm: {grid: {C: [1, 1]}}}", "algorithms", "two are labelled"),
        (DATASET + "algorithms: {a: 'none.py:f'}", "algorithms.a.use", "there is no file"),
        (MINIMAL + "seed: 1\nseed: 2", "line 4", '"seed" is repeated'),
        (MINIMAL + "title: !!python/object/apply:os.mkdir [made]", "line 3", "python/object"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_an_error_gives_the_file_the_key_and_a_hint(cli, write, text, place, hint):
    status, output = cli(write("study.yaml", text))
    assert status == 1
    assert output.startswith(f"study.yaml: {place}: ")
    assert hint in output
    assert [path.name for path in Path().iterdir()] == ["study.yaml"]


def test_yaml_reads_no_as_text_and_an_exponent_as_a_number(write):
    study = load_study(write("study.yaml", DATASET + "algorithms: {no: {use: svm, C: 1e-3, nonnegative: no}}"))
    (algorithm,) = study.algorithms
    assert algorithm.label == "no"
    assert {"C": 0.001, "nonnegative": False}.items() <= algorithm.candidates[0].learner.options.items()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"samplings": {"groups": {"folds": 61}}}, "samplings.groups: 61 folds need 61 groups"),
        ({"features": {"f": {"transforms": [{"use": "pca", "components": 7}]}}}, r"transforms\[0\]: 7 .* at most 6"),
        ({"dataset": "empty.py:empty"}, "dataset: it gives 0 constraints"),
        ({"metric": "ranking_accuracy"}, "this data has none"),
    ],
)
def test_what_the_data_cannot_support_is_refused_before_any_work(spec, run, write, keys, message):
    write("empty.py", "from simbench import *\ndef empty(): return Dataset([], {'x': []}, Constraints([]))")
    with pytest.raises(SimbenchError, match=message):
        run(spec(**keys))
    assert not Path("out").exists()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs an enforced memory cap")
def test_specs_past_a_limit_are_refused_under_a_memory_cap(spec, write, start):
    def bomb(form):
        levels = (f"a{k + 1}: &a{k + 1} {form % ', '.join([f'*a{k}'] * 9)}" for k in range(12))
        return "\n".join(["a0: &a0 {x: 1}", *levels])

    many, large = list(range(1, 201)), {"use": "simulated", "judgements": 10_000}
    heavy = {"groups": {"repeats": 1000}}
    cases = {
        "size.toml": ("#" * 1_000_001, "at most 1,000,000 bytes"),
        "deep.toml": ("a = " + "[" * 100_000, "nested more than 20"),
        "dotted.toml": ("a" + ".a" * 100_000 + " = 1", "nested more than 20"),
        "deep.yaml": ("[" * 100_000, "nested more than 20"),
        "dashes.yaml": ("- " * 2000, "nested more than 20"),
        "loop.yaml": ("a: &a [*a]", "nested more than 20"),
        "aliases.yaml": (bomb("[%s]"), "more than 100,000 values"),
        "merges.yaml": (bomb("{<<: [%s]}"), "more than 100,000 values"),
        "grid.yaml": (spec({"svm": {"grid": dict.fromkeys("abcdef", many)}}), "at most 10,000 algorithms"),
        "folds.yaml": (spec(samplings={"groups": {"repeats": 10**9}}), "folds are too many"),
        "cells.yaml": (spec(samplings={"groups": {"repeats": 1000}}, sizes=many), "at most 1,000,000"),
        "memory.yaml": (spec(dataset=large, samplings=heavy), "Use fewer folds"),
    }
    for name, (content, _) in cases.items():
        write(name, content if isinstance(content, str) else json.dumps(content))
    script = """
import os, resource, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
from simbench.cli import main
for name in sys.argv[1:]:
    assert main([name]) == 1
"""
    lines = start("-c", script, *cases).communicate(timeout=120)[0].splitlines()
    wrong = [line for line, (_, message) in zip(lines, cases.values(), strict=True) if message not in line]
    assert not wrong


def test_a_broken_package_stops_only_the_specs_that_use_it(spec, install):
    install("broken", "raise RuntimeError('no licence')" + OFFER)
    assert load_study(spec()).algorithms
    with pytest.raises(SimbenchError, match="broken did not load: RuntimeError: no licence"):
        load_study(spec({"twin": {}}))


def test_two_packages_with_one_name_are_an_error_that_names_both(spec, install):
    install("castor", OFFER)
    install("pollux", OFFER)
    with pytest.raises(SimbenchError, match="offered by castor and pollux"):
        load_study(spec({"twin": {}}))
    assert load_study(spec({"a": "pollux:twin"})).algorithms[0].candidates[0].learner.function.__module__ == "pollux"


WORDS = "use grid tune features weighting timeout C svm pca all block columns facets transforms a.py:f a:b folds seed"
words = st.sampled_from(WORDS.split()) | st.text(max_size=4)
values = st.recursive(
    words | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words | st.integers(), inner, max_size=3),
    max_leaves=6,
)
fuzz = settings(max_examples=300, suppress_health_check=list(HealthCheck))


@pytest.mark.slow
@fuzz
@given(st.data())
def test_any_change_to_a_spec_gives_a_study_or_an_error_that_names_it(spec, data):
    features = {"f": {"transforms": [{"use": "pca"}], "facets": {"tags": {"use": "jaccard"}}}}
    root = table = spec({"svm": {"grid": {"C": [1, 2]}, "tune": {"features": ["f"]}}}, features=features, sizes=[5])
    while True:
        keys = st.sampled_from([*table]) | words if isinstance(table, dict) else st.just(0)
        key = data.draw(keys)
        inner = table.get(key) if isinstance(table, dict) else table[key]
        if not isinstance(inner, dict | list) or not data.draw(st.integers(0, 4)):
            break
        table = inner
    table[key] = data.draw(values)
    try:
        assert load_study(root).algorithms
    except SimbenchError as error:
        assert str(error).startswith("spec: ")
        assert isinstance(error.__cause__, SimbenchError), "a fault of ours, worded as the user's"


@pytest.mark.slow
@fuzz
@given(
    st.sampled_from(["toml", "yaml"]),
    st.lists(st.sampled_from([*b"[ ] { } : = , \" ' &a *a <<: !!set ? - --- a 1 2020-13-01".split(), b" ", b"\n"])),
    st.binary(max_size=4),
)
def test_any_file_gives_a_study_or_a_simbench_error(suffix, pieces, noise):
    path = Path(f"study.{suffix}")
    path.write_bytes(MINIMAL.encode() * (suffix == "yaml") + b"".join(pieces) + noise)
    with suppress(SimbenchError):
        assert load_study(path).algorithms
