"""What a run prints at its end."""

import shutil
import textwrap

import xarray as xr

from simbench.analysis.claim import claim, reversed_note
from simbench.analysis.notes import cautions, failures, reach
from simbench.analysis.results import Results
from simbench.analysis.scores import final
from simbench.analysis.sizes import trained_on
from simbench.report.text import printable, render, score_table

MOST_ERRORS = 10


def print_summary(cube: xr.Dataset) -> None:
    """Print the test scores at the largest size, what each sampling can show, and what went wrong."""
    results, metric = Results(cube), cube.attrs["metric"]
    say(cube.attrs["title"])
    say(f"Test {metric} ({results.score().title}), mean ± deviation over folds, at the largest size")
    table, labels = score_table(final(results.cube, metric), results.score())
    print(f"\n{render(table, 'table', labels)}\n")
    answer = claim(results)
    say(" ".join([answer.headline, *answer.sentences]), indent="")
    print()
    for sampling, size in trained_on(results.cube).iloc[:, -1].items():
        found = reach(results, str(sampling))
        trained = f" Training size: {size:,}." if size else ""
        say(f"{sampling} ({found.design}){' LEAKS' if found.leaks else ''}: {found.meaning}{trained}")
    for note in [*reversed_note(results), *cautions(results.cube, metric)]:
        say(note)
    errors = failures(cube)
    for error, where in errors[:MOST_ERRORS]:
        print(f"\nFailed: {printable(where)}\n  {printable(error)}")
    if len(errors) > MOST_ERRORS:
        print(f"\n{len(errors) - MOST_ERRORS:,} more errors are in the cube's variable `error`.")


def say(text: str, indent: str = "  ") -> None:
    """Print a paragraph, wrapped to the terminal."""
    width = min(shutil.get_terminal_size((120, 24)).columns, 120)
    wrapper = textwrap.TextWrapper(width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    print(wrapper.fill(printable(text)))
