import json
import tomllib

import jsonschema
import pytest


def test_the_listing_has_origin_options_defaults_and_help(cli):
    status, printed = cli("plugins", "svm")
    assert status == 0
    assert "learner svm (from simbench-triplets)" in printed
    assert "C: number > 0; 1.0. The cost of a violated constraint." in printed
    assert "Did you mean svm" in cli("plugins", "svn")[1]


def test_the_schema_accepts_the_shipped_specs_and_refuses_mistakes(cli, repository):
    validator = jsonschema.Draft202012Validator(json.loads(cli("schema")[1]))
    for path in repository.glob("specs/*.toml"):
        validator.validate(tomllib.loads(path.read_text(encoding="utf-8")))
    tables = {"use": "tables", "items": {"a": {"file": "a.csv"}}, "judgements": "b.csv", "kind": "votes"}
    validator.validate({"dataset": tables, "algorithms": {"mine": {"use": "mine.py:learner", "anything": 1}}})
    for algorithms in ({"svm": {"c": 1}}, {"x": {"use": "svm", "C": -1}}, {"x": {"use": "svn"}}):
        assert not validator.is_valid({"dataset": {"use": "simulated"}, "algorithms": algorithms})


@pytest.mark.parametrize("name", ["../up", "9lives", "class", "svm", "taken"])
def test_new_plugin_refuses_a_name_that_cannot_work_and_overwrites_nothing(name, cli, tmp_path):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/README.md").write_text("mine")
    assert cli("new-plugin", name)[0] == 1
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]
