import json
from collections import defaultdict
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
import xarray as xr

import simbench
from simbench import report
from simbench.report.charts.style import span, ticks
from simbench.report.figures import sections
from simbench.report.view import View, looks

CHARTS = {
    **dict.fromkeys(["leaderboard", "differences", "learning_curves", "train_and_test", "samplings"], ()),
    **dict.fromkeys(["fit_time", "vote_margins", "importance", "item_map"], ()),
    "training_curves": ("</script>",),
    "facet_weights": ("</script>",),
    "heat_map": ("日本語",),
    "component_order": ("=1+1",),
}


@pytest.fixture(scope="module")
def charts(study):
    return {name: section.charts for name, section in sections(View(study)).items()}


def channels(chart, name):
    return [layer["encoding"][name] for layer in chart["layer"] if "scale" in layer["encoding"].get(name, {})]


@pytest.mark.slow
@pytest.mark.parametrize("name", CHARTS)
def test_each_function_gives_a_valid_altair_chart(study, name):
    chart = getattr(report, name)(study, *CHARTS[name])
    assert type(chart).__name__ == "LayerChart"
    mine = chart.properties(width=400, title="Mine")
    assert mine.to_dict(validate=True)["layer"]
    mine.save("chart.svg")
    assert "Mine" in Path("chart.svg").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_charts_of_the_page_are_valid_vega_lite(charts):
    schema = json.loads(next(files("altair").glob("vegalite/v*/schema/vega-lite-schema.json")).read_text("utf-8"))
    validator = jsonschema.Draft7Validator(schema | {"$ref": "#/definitions/TopLevelLayerSpec"})
    for section in filter(None, charts.values()):
        validator.validate(section[-1])


@pytest.mark.slow
def test_a_curve_breaks_where_a_fold_failed(study):
    chart = report.learning_curves(xr.load_dataset(study / "cube.nc"), "groups")
    means = [row["mean"] for row in chart.data["values"] if row["algorithm"] == "[bold]a|b"]
    assert means[0] > 0.5 and means[1] is None
    assert "failed: [bold]a|b" in chart.usermeta["note"]


@pytest.mark.slow
def test_the_mark_of_a_leak_is_on_every_chart_of_that_sampling_and_no_other(study, charts):
    leaking = sections(View(xr.load_dataset(study / "cube.nc").sel(sampling=["a/b"])))
    for chart in [chart for section in leaking.values() for chart in section.charts]:
        assert "leaks" in str(chart["title"])
    for chart in [chart for section in charts.values() for chart in section]:
        assert ("leaks" in str(chart["title"])) == ("a/b" in json.dumps(chart))


def test_an_algorithm_has_one_colour_and_a_sampling_one_shape(charts):
    seen = defaultdict(set)
    for chart in [chart for section in charts.values() for chart in section]:
        for channel in channels(chart, "color") + channels(chart, "shape"):
            if channel["type"] == "nominal":
                for label, look in zip(channel["scale"]["domain"], channel["scale"]["range"], strict=True):
                    seen[label, look.startswith("#")].add(look)
    for chart in charts["weights"]:
        seen[chart["usermeta"]["title"].removeprefix("Facet weights of "), True].add(chart["layer"][0]["mark"]["color"])
    assert len(seen) > 8 and all(len(each) == 1 for each in seen.values())


def test_panels_side_by_side_share_their_scales_or_say_that_they_do_not(study):
    for section in sections(View(study)).values():
        if section.charts[1:] and "its own scale" not in section.text and section.name != "differences":
            scales = [channel for chart in section.charts for name in "xy" for channel in channels(chart, name)]
            for title in {channel["title"] for channel in scales if channel["type"] == "quantitative"}:
                assert len({str(each["scale"]) for each in scales if each["title"] == title}) == 1, section.name
            assert scales


def test_fifty_algorithms_all_look_different():
    assert len(set(looks([str(k) for k in range(50)], []).values())) == 50


@pytest.mark.parametrize("values", [[0.52, 0.77], [-0.03, 0.004], [1.09, 1.1], [0, 0], [3e4, 3e4], [float("nan")]])
def test_a_scale_holds_its_values_and_has_a_few_ticks(values):
    low, high = span(values)
    assert not any(value < low or value > high for value in values) and 2 <= len(ticks((low, high))) <= 8


def test_an_unknown_label_gets_a_suggestion(study):
    with pytest.raises(simbench.SimbenchError, match="Did you mean groups"):
        report.leaderboard(study, "group")
