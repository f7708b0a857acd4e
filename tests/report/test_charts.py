import pytest
import xarray as xr

import simbench
from simbench import report
from simbench.report.style import Series

CHARTS = {
    **dict.fromkeys(["leaderboard", "differences", "learning_curves", "train_and_test", "samplings"], ()),
    **dict.fromkeys(["fit_time", "vote_margins"], ()),
    "training_curves": ("</script>",),
    "facet_weights": ("</script>",),
    "heat_map": ("日本語",),
    "component_order": ("=1+1",),
}


@pytest.mark.parametrize("name", CHARTS)
def test_each_chart_is_valid_vega_lite(study, name):
    assert getattr(report, name)(study, *CHARTS[name]).to_dict(validate=True)["layer"]


def test_a_curve_breaks_where_a_fold_failed(study):
    chart = report.learning_curves(xr.load_dataset(study / "cube.nc"), "groups")
    means = [row["mean"] for row in chart.data["values"] if row["algorithm"] == "[bold]a|b"]
    assert means[0] > 0.5 and means[1] is None
    assert "failed: [bold]a|b" in chart.usermeta["note"]


def test_fifty_algorithms_all_look_different():
    assert len(set(Series("algorithm", [str(k) for k in range(50)]).looks)) == 50


def test_an_unknown_label_gets_a_suggestion(study):
    with pytest.raises(simbench.SimbenchError, match="Did you mean groups"):
        report.leaderboard(study, "group")
