import csv
import io

import pandas as pd
import pytest

from simbench.report.text import render, score_text


def cell(label, form):
    return render(pd.DataFrame({"label": [label], "value": [-0.5]}), form)


@pytest.mark.parametrize("label", ["=1+1", "+1", "-1", "@SUM(A1)", " =1"])
def test_csv_defuses_formulas_but_not_negative_numbers(label):
    assert list(csv.reader(io.StringIO(cell(label, "csv"))))[1] == [f"'{label}", "-0.5"]


@pytest.mark.parametrize(
    ("label", "form", "expected"),
    [
        ("50% & more_", "latex", r"50\% \& more\_"),
        (r"\input{x}", "latex", r"\textbackslash{}input\{x\}"),
        ("[1]", "latex", "{[}1]"),
        ("</script>", "markdown", r"\</script\>"),
        ("a|*b*", "markdown", r"a\|\*b\*"),
        ("\x1b[2Ja", "table", " [2Ja"),
    ],
)
def test_labels_are_escaped(label, form, expected):
    assert expected in cell(label, form)


def test_wide_characters_keep_columns_aligned():
    assert render(pd.DataFrame({"a": ["日本語", "abcdef"], "b": ["123", "456"]}), "table").splitlines()[2:] == [
        "日本語  123",
        "abcdef  456",
    ]


def test_a_mean_says_which_folds_it_lacks():
    assert score_text(0.5, 0.1, 10, 10, 0) == "50.0 ± 10.0"
    assert score_text(0.5, 0.1, 10, 8, 0) == "50.0 ± 10.0 (8 of 10 folds)"
    assert score_text(float("nan"), float("nan"), 10, 8, 2) == "failed in 2 of 10 folds"


def test_a_csv_header_is_no_formula_and_nothing_in_it_is_an_escape_sequence():
    text = render(pd.DataFrame({"=1+1": ["\x1b[2Ja"], "\x1b]0;b": ["\x1b=2"]}), "csv")
    assert list(csv.reader(io.StringIO(text))) == [["'=1+1", " ]0;b"], [" [2Ja", "' =2"]]
