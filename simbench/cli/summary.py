"""What a run prints at its end."""

import shutil
import textwrap

import xarray as xr

from simbench.analysis.notes import cautions, failures, reach
from simbench.analysis.results import METRICS, Results
from simbench.analysis.scores import final
from simbench.report.text import printable, render, score_table

MOST_ERRORS = 10


def print_summary(cube: xr.Dataset) -> None:
    """Print the test scores at the largest size, what each sampling can show, and what went wrong."""
    results, metric = Results(cube), cube.attrs["metric"]
    say(cube.attrs["title"])
    say(f"Test {metric} (% of {METRICS[metric]}), mean ± deviation over folds, at size {cube['size'].values[-1]:,}")
    table, labels = score_table(final(cube, metric))
    print(f"\n{render(table, 'table', labels)}\n")
    for sampling in results.labels("sampling"):
        found = reach(results, sampling)
        say(f"{sampling} ({found.design}){' LEAKS' if found.leaks else ''}: {found.meaning}")
    for note in cautions(cube, metric):
        say(note)
    errors = failures(cube)
    for error, where in errors[:MOST_ERRORS]:
        print(f"\nFailed: {printable(where)}\n  {printable(error)}")
    if len(errors) > MOST_ERRORS:
        print(f"\n{len(errors) - MOST_ERRORS:,} more errors are in the cube's variable `error`.")


def say(text: str) -> None:
    """Print a paragraph, wrapped to the terminal."""
    width = min(shutil.get_terminal_size((120, 24)).columns, 120)
    print(textwrap.fill(printable(text), width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False))
