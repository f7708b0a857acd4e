"""What the commands do with a suite."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simbench.base.errors import SimbenchError, describe
from simbench.base.outputs import PAGE, SUITE
from simbench.core.study import Study
from simbench.suites.loading import Suite

if TYPE_CHECKING:
    from simbench.report.text import Format
    from simbench.suites.record import Record

MOST_FAILURES = 10


def run_suite(suite: Suite, folder: Path, **options: Any) -> Record:
    """Say on the way what is done, and what cannot run. The options are those of `SuiteRun`."""
    from simbench.suites.running import SuiteRun

    def tell(name: str, problem: str) -> None:
        print(f"{name} cannot run: {problem}" if problem else f"{name} is done.", file=sys.stderr, flush=True)

    return SuiteRun(suite, folder, report=True, on_study=tell, **options).run()


def conclude_suite(record: Record, folder: Path) -> int:
    """Print the leaderboard, write the page, and give the exit status."""
    from simbench.cli.summary import say
    from simbench.report.text import render
    from simbench.suites import texts
    from simbench.suites.page import write_suite_page
    from simbench.suites.ranking import Ranking

    ranking = Ranking(record)
    (table, caption), (headline, sentences) = texts.score_table(ranking), texts.finding(ranking)
    say(record.title)
    print(f"\n{render(table, 'table')}\n")
    say(" ".join([headline, *sentences]), indent="")
    print()
    for note in [caption, *texts.beside(ranking), *texts.cautions(ranking)]:
        say(note)
    failures = texts.failures(ranking)
    for note in failures[:MOST_FAILURES]:
        print()
        say(note)
    if len(failures) > MOST_FAILURES:
        print(f"\nThe studies' pages have {len(failures) - MOST_FAILURES:,} more failures.")
    print(f"\nCubes:  {folder / '*' / 'cube.nc'}", flush=True)
    write_suite_page(ranking, folder / "report.html")
    print(f"Report: {folder / 'report.html'}")
    return 1 if failures else 0


def check_suite(suite: Suite, check_study: Callable[[Study], None]) -> None:
    """Check every study, whatever is wrong with another."""
    faults = []
    for member in suite.members:
        print(f"== {member.name} ==")
        try:
            check_study(member.bind())
        except Exception as error:
            faults.append(f"{member.name} cannot run: {describe(error)}")
            print(faults[-1])
        print()
    if faults:
        raise SimbenchError(
            "\n".join([f"{suite.name}: {len(faults)} of its {len(suite.members)} studies cannot run.", *faults])
        )
    print(f"{suite.name} is valid. Its studies are: {', '.join(member.name for member in suite.members)}.")


def refuse_options(folder: Path, given: dict[str, Any]) -> None:
    if names := [name for name, value in given.items() if value]:
        raise SimbenchError(
            f"{folder} holds a suite, and --{names[0]} is for one study. Name that study's folder in it."
        )


def show_suite(folder: Path, form: Format) -> None:
    from simbench.report.text import captioned, render
    from simbench.suites import texts
    from simbench.suites.ranking import Ranking

    ranking = Ranking(folder)
    if form == "csv":
        print(render(texts.long_table(ranking), form))
    else:
        table, caption = texts.score_table(ranking)
        print(captioned(table, form, 1, " ".join([caption, *texts.cautions(ranking)])))
    for note in texts.failures(ranking):
        print(note, file=sys.stderr)


def report_suite(folder: Path, path: Path) -> None:
    """Rebuild the studies' pages where they are, and the suite's at `path`."""
    from simbench.report import write_report
    from simbench.suites.page import write_suite_page
    from simbench.suites.ranking import Ranking

    ranking = Ranking(folder)
    for column in ranking.columns:
        write_report(column.results, folder / column.name / "report.html")
    write_suite_page(ranking, path, Path(os.path.relpath(folder.resolve(), path.parent.resolve())).as_posix())


def merge_suites(folders: Sequence[Path], out: Path) -> None:
    """Merge the cubes of each study that all of these suites ran, and rank their algorithms together."""
    from simbench.analysis.merging import merge
    from simbench.analysis.results import Results
    from simbench.report import write_report
    from simbench.suites.record import FILE, Record, read_record

    if out.suffix == ".nc":
        raise SimbenchError(f"{out}: suites are merged into a folder, not a file.")
    PAGE.check(out / "report.html")
    SUITE.check(out / FILE)
    records = [read_record(folder) for folder in folders]
    names = list(dict.fromkeys(name for record in records for name in record.studies))
    results, problems = {}, {}
    for name in names:
        if lacking := [folder for folder, record in zip(folders, records, strict=True) if name not in record.results]:
            problems[name] = f"{lacking[0]} has no cube of it."
        else:
            results[name] = Results(merge([record.cubes[name] for record in records], out / name))
            write_report(results[name], out / name / "report.html")
    if not results:
        raise SimbenchError("these suites share no study.")
    record = Record(records[0].title, names, results, problems)
    record.write(out)
    conclude_suite(record, out)
