"""Formats beside delimited text, and the limits on what a small file may unpack to."""

import gzip
import json
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from simbench import SimbenchError
from simbench.tables import read_table

FRAME = pd.DataFrame({"name": ["Zoë", "b", "c"], "x": [-1.5, 2.0, 3.0]})


def cells(path, **options):
    table = read_table(path, **options)
    return [table.row(row) for row in range(len(table))]


@pytest.mark.parametrize("form", [{"orient": way} for way in ("records", "split", "columns", "index", "table")])
def test_json_in_each_of_pandas_forms(form):
    FRAME.to_json("a.json", **form)
    table = read_table("a.json")
    assert list(table.text("name")) == list(FRAME.name) and table.numbers("x").tolist() == list(FRAME.x)


def test_json_lines_flatten_objects_and_name_the_line_of_a_fault():
    Path("a.jsonl").write_text('{"who": "a", "answer": {"key": "f"}}\n\n{"who": "b", "answer": {"key": "j"}}\n')
    assert read_table("a.jsonl").names == ["who", "answer.key"] and cells("a.jsonl") == [["a", "f"], ["b", "j"]]
    Path("a.jsonl").write_text('{"who": "a"}\n{"who": }\n')
    with pytest.raises(SimbenchError, match="line 2"):
        read_table("a.jsonl")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_text_is_decoded_as_it_was_saved(encoding):
    Path("a.csv").write_text("name,x\nZoë,–1\n", encoding=encoding)
    assert cells("a.csv") == [["Zoë", "–1"]]


@pytest.mark.parametrize(("start", "separator"), [("", " "), ("6 2\n", " "), ("", "\t")])
def test_a_vectors_word_may_be_any_sign(start, separator):
    words = ['"', ",", "#", "the", "of", "and"]
    Path("a.txt").write_text(start + "".join(f"{word} 0.5 -1.25\n".replace(" ", separator) for word in words))
    assert cells("a.txt", header=False) == [[word, "0.5", "-1.25"] for word in words]


def test_parquet_keeps_a_range_index_and_flattens_a_struct():
    pd.DataFrame({"f": [{"a": 1, "b": 2}] * 2}, pd.RangeIndex(7, 9, name="id")).to_parquet("a.parquet")
    assert read_table("a.parquet").names == ["id", "f.a", "f.b"] and cells("a.parquet")[1] == ["8", "1", "2"]


def test_a_merged_cell_holds_for_all_its_rows():
    FRAME.assign(who="ana").set_index(["who", "name"]).to_excel("a.xlsx")
    assert list(read_table("a.xlsx").text("who")) == ["ana"] * 3


@pytest.mark.parametrize(("place", "value", "message"), [("B1", "=A1*2", "no stored value"), ("CQ1048576", 1, "limit")])
def test_a_workbook_that_cannot_be_read_says_why(place, value, message):
    book = openpyxl.Workbook()
    book.active["A1"], book.active[place] = 1, value
    book.save("a.xlsx")
    with pytest.raises(SimbenchError, match=message):
        read_table("a.xlsx")


def test_a_small_file_may_not_unpack_without_bound(monkeypatch):
    monkeypatch.setattr("simbench.tables.stored.ANY_UNPACKED_BYTES", 100_000)
    Path("a.csv.gz").write_bytes(gzip.compress(text := b"a,1\n" * 100_000))
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", text)
    Path("deep.json").write_text("[" * 100_000 + "]" * 100_000)
    Path("deeper.json").write_text(json.dumps([{"a": json.loads("[" * 60 + "]" * 60)}]))
    for name in ("a.csv.gz", "a.zip", "deep.json", "deeper.json"):
        with pytest.raises(SimbenchError, match="limit"):
            read_table(name)
