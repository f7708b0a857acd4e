"""What a run prints at its end."""

import shutil
import textwrap

from simbench.analysis.claim import claim, reversed_note
from simbench.analysis.notes import cautions, failures, reach
from simbench.analysis.results import Results
from simbench.analysis.scores import final
from simbench.analysis.sizes import trained_on
from simbench.report.text import printable, render, score_table

MOST_ERRORS = 10


def summary(results: Results) -> str:
    """The test scores at the largest size, what each sampling can show, and what went wrong."""
    cube, metric, answer = results.cube, results.metric(None), claim(results)
    table, labels = score_table(final(cube, metric), results.score())
    lines = [
        wrapped(cube.attrs["title"]),
        wrapped(f"Test {metric} ({results.score().title}), mean ± deviation over folds, at the largest size"),
        f"\n{render(table, 'table', labels)}\n",
        wrapped(" ".join([answer.headline, *answer.sentences]), indent=""),
        *map(wrapped, reversed_note(results)),
        "",
    ]
    for sampling, size in trained_on(cube).iloc[:, -1].items():
        found = reach(results, str(sampling))
        trained = f" Training size: {size:,}." if size else ""
        lines.append(wrapped(f"{sampling} ({found.design}){' LEAKS' if found.leaks else ''}: {found.meaning}{trained}"))
    lines += map(wrapped, cautions(cube, metric))
    errors = failures(cube)
    lines += [f"\nFailed: {printable(where)}\n  {printable(error)}" for error, where in errors[:MOST_ERRORS]]
    if len(errors) > MOST_ERRORS:
        lines.append(f"\n{len(errors) - MOST_ERRORS:,} more errors are in the cube's variable `error`.")
    return "\n".join(lines)


def wrapped(text: str, indent: str = "  ") -> str:
    """A paragraph, as wide as the terminal."""
    width = min(shutil.get_terminal_size((120, 24)).columns, 120)
    wrapper = textwrap.TextWrapper(width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return wrapper.fill(printable(text))


def say(text: str, indent: str = "  ") -> None:
    print(wrapped(text, indent))
