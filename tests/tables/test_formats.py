import gzip
from contextlib import suppress
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simbench import SimbenchError
from simbench.judgements import read_table

CLEAN = "id,name,tempo\n007,Café,1.5\nNA,Señor,-20\n112,Für,1250.25\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def read(content, name="t.csv", **options):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(name, **options)


def assert_clean(table):
    assert table.names == ["id", "name", "tempo"]
    assert list(table.text("id")) == ["007", "NA", "112"]
    assert list(table.text("Name")) == ["Café", "Señor", "Für"]
    assert table.numbers("tempo").tolist() == [1.5, -20, 1250.25]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS,
        SEMICOLONS.replace("1250", "1.250"),
        "sep=;\n" + SEMICOLONS,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", "   "),
        SEMICOLONS.replace(";", " "),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",Café", ', "Café"'),
        CLEAN.replace("1250.25", '"1,250.25"').replace("-", "−"),
        CLEAN.replace("-20", "(20)"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("id,name", " ID ,Name"),
        "My study\n\n" + CLEAN,
        "My study,,\n" + CLEAN,
        "Songs, spring\n" + CLEAN,
        "The songs of my study\n" + CLEAN.replace(",", " "),
        "# " + CLEAN.replace(",", " "),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
    ],
)
def test_text_saved_in_any_usual_way_reads_the_same(content):
    assert_clean(read(content))


def test_workbooks_parquet_and_gzip_read_like_text():
    frame = pd.DataFrame({"id": ["007", "NA", "112"], "name": ["Café", "Señor", "Für"], "tempo": [1.5, -20, 1250.25]})
    frame.to_excel("t.xlsx", index=False, startrow=2, startcol=1)
    frame.set_index("id").to_parquet("t.parquet")
    for table in (read_table("t.xlsx"), read_table("t.parquet"), read(gzip.compress(CLEAN.encode()), "t.csv.gz")):
        assert_clean(table)
    assert read_table("t.xlsx").where(0) == "t.xlsx, row 4"


def test_parquet_lists_become_columns_or_tag_lists():
    pd.DataFrame({"v": [[1.0, 2.0], [3.0, 4.0]], "tags": [["a", "b"], []]}).to_parquet("t.parquet")
    table = read_table("t.parquet")
    assert (table.numbers("v_1").tolist(), list(table.text("tags"))) == ([2, 4], ["a; b", ""])


def test_one_of_several_sheets_must_be_named():
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    book.create_sheet("Data").append([1, 2.5])
    book.save("t.xlsx")
    with pytest.raises(SimbenchError, match="Sheet, Data"):
        read_table("t.xlsx")
    assert read_table("t.xlsx", sheet="data").row(0) == ["1", "2.5"]


def test_a_header_is_optional_and_may_lack_a_name_for_row_names():
    assert read("1 2 3\n4 5 6\n").header is None
    assert read('"x" "y"\n"a" 1 2\n"b" 3 4\n').header == ["", "x", "y"]


def test_an_error_gives_the_true_line_and_how_many_more():
    table = read('Title\n\nid,note,x\na,"two\nlines",1\n\nb,,oops\nc,,3\nd,,\ne,,4?\n')
    with pytest.raises(SimbenchError, match=r't.csv, line 7: x is "oops", not a number. 2 more lines'):
        table.numbers("x")


def test_missing_values_are_nan_only_on_request():
    values = read("id,x\na,\nb,NA\nc,2\n").numbers("x", missing=True)
    np.testing.assert_array_equal(values, [np.nan, np.nan, 2])


@pytest.mark.parametrize(
    ("content", "point", "comma"), [('a,x\nb,"1,250"\n', 1250, 1.25), ("a;x\nb;1.250\n", 1.25, 1250)]
)
def test_a_number_that_reads_two_ways_needs_the_decimal_mark(content, point, comma):
    with pytest.raises(SimbenchError, match=r"line 2.*thousands"):
        read(content).numbers("x")
    assert [read(content, decimal=mark).numbers("x")[0] for mark in ".,"] == [point, comma]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "t.csv", "empty"),
        ("id,x\na,1,5\nb,2,5\n", "t.csv", "line 2.*no name"),
        ('id,x,t\na,1,"open\nb,2,c\nd,3,e\n', "t.csv", "line 2.*quotation"),
        ("id,x", "t.xlsx", "cannot read"),
        ("id,x", "t.csv.gz", "cannot read"),
        ("id,x", "t.parquet", "cannot read"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(content, name, cause):
    with pytest.raises(SimbenchError, match=cause):
        read(content, name)


@pytest.mark.slow
@given(st.binary(max_size=60) | st.text('ab12,.;\t "\n\r#-é', max_size=60))
def test_any_bytes_give_a_table_or_a_simbench_error(content):
    with suppress(SimbenchError):
        table = read(content)
        for column in range(len(table.columns)):
            assert len(table.text(column)) == len(table.parse(column)[0]) == len(table)
