import jsonschema
import pytest

from simbench import SimbenchError
from simbench.authoring.schema import spec_schema
from simbench.core.study import load_study
from simbench.suites.loading import load


def studies(source, *algorithms):
    return {member.name: member.bind() for member in load(source, algorithms).members}


def labels(study):
    return [algorithm.label for algorithm in study.algorithms]


def test_algorithms_join_and_replace_only_those_of_their_name(write):
    write("a.toml", more="[algorithms.svm]\nC = 5\nnonnegative = true\n[algorithms.qp]\n")
    found = studies({"studies": ["a.toml", "b.toml"], "algorithms": {"svm": {"C": 2}, "logistic": {}}})
    assert labels(found["a"]) == ["euclidean", "svm", "qp", "logistic"]
    assert labels(found["b"]) == ["euclidean", "svm", "logistic"]
    assert found["a"].algorithms[1].candidates[0].learner.given == {"C": 2}


def test_any_other_table_replaces_the_studys_and_takes_along_what_named_it(write):
    write("a.toml", top='title = "A"\nranked = "groups"\n', more='features = ["old"]\n[features.old]\n')
    suite = {"studies": ["a.toml"], "title": "S", "seed": 7, "samplings": {"constraints": {}}, "features": {"new": {}}}
    study = studies(suite)["a"]
    assert (list(study.samplers), list(study.features)) == (["constraints"], ["new"])
    assert (study.spec.title, study.spec.seed, study.spec.ranked) == ("A", 7, None)


def test_each_file_is_found_beside_the_spec_that_names_it(write):
    write("lab/own.py", "def learn(train, rng):\n    return 'lab'\n")
    write("lab/c.toml", more='[algorithms.theirs]\nuse = "own.py:learn"\n')
    write("top/own.py", "def learn(train, rng):\n    return 'top'\n")
    write("top/suite.toml", 'studies = ["../lab/c.toml"]\n[algorithms.ours]\nuse = "own.py:learn"\n')
    study = studies("top/suite.toml", "./mine.py:learn", "svm")["c"]
    assert labels(study) == ["euclidean", "theirs", "ours", "mine.py:learn", "svm"]
    assert [each.candidates[0].learner(None, None) for each in study.algorithms[1:3]] == ["lab", "top"]


def test_suites_nest_and_a_study_counts_once(write):
    write("inner.toml", 'studies = ["a.toml", "demo"]\n')
    write("other.yaml", "studies: [b.toml]\nalgorithms:\n  svm:\n")
    found = studies({"studies": ["inner.toml", "other.yaml", "./a.toml"]})
    assert list(found) == ["a", "demo", "b"]
    assert (labels(found["a"]), labels(found["b"])) == (["euclidean"], ["euclidean", "svm"])


def test_specs_of_one_name_take_their_folders(write):
    write("x/study.toml")
    write("y/study.toml")
    assert list(studies({"studies": ["x/study.toml", "y/study.toml"]})) == ["x-study", "y-study"]


def test_an_algorithm_whose_features_a_study_lacks_does_not_stop_that_study(write):
    write("a.toml", more="[features.own]\n")
    found = studies({"studies": ["a.toml", "b.toml"], "algorithms": {"svm": {"features": "own"}}})
    assert (labels(found["a"]), labels(found["b"])) == (["euclidean", "svm"], ["euclidean"])


def test_a_single_study_takes_an_algorithm_too(write):
    assert labels(load("a.toml", ["mine.py:learn"])) == ["euclidean", "mine.py:learn"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('studies = ["suite.toml"]', "among its own studies"),
        ("studies = []", "studies: "),
        ('studies = ["a.toml"]\ndataset = "simulated"', "both `studies` and `dataset`"),
        ('studies = ["a.toml"]\n[algoritms.svm]', "Did you mean algorithms"),
        ('studies = ["a.toml"]\n[algorithms.mine]\nuse = "mine.py:lern"', "suite.toml: algorithms.mine.use.*learn"),
        ('studies = ["a.toml"]\n[algorithms.svm]\nfeatures = ["none"]', "no study has the feature sets"),
    ],
)
def test_a_fault_in_the_suite_itself_stops_it_at_once(write, text, message):
    with pytest.raises(SimbenchError, match=message):
        load(write("suite.toml", text))


def test_what_needs_one_study_says_so(write):
    with pytest.raises(SimbenchError, match="this is a suite"):
        load_study({"studies": ["a.toml"]})


@pytest.mark.slow
def test_the_schema_takes_a_suite_or_a_study_but_no_mixture():
    schema = jsonschema.Draft202012Validator(spec_schema())
    assert schema.is_valid({"studies": ["music"]})
    assert not schema.is_valid({"studies": ["music"], "dataset": "simulated", "algorithms": {"svm": {}}})
    assert not schema.is_valid({"algorithms": {"svm": {}}})
