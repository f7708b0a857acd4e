"""A suite's run: all cells on one pool of workers and one cache, and each cube as soon as its study is done."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from simbench.base.errors import SimbenchError, describe
from simbench.base.outputs import CUBE, PAGE, SUITE
from simbench.core import local_files
from simbench.engine.cell import Cell, Job, Work
from simbench.engine.fingerprint import Code
from simbench.engine.plan import Plan, make_plan
from simbench.engine.run import Ledger, Progress, check_run
from simbench.engine.workers.dispatch import dispatch
from simbench.finished import Finished
from simbench.suites.loading import Member, Suite
from simbench.suites.record import FILE, Record

if TYPE_CHECKING:
    from simbench.analysis.results import Results


class StudyJob(NamedTuple):
    study: str
    job: Job

    @property
    def timeout(self) -> float | None:
        return self.job.timeout


@dataclass
class Works:
    """The studies' work, for workers that serve them all. Only one study at a time keeps what its cells share.

    clashing: the studies bring different modules of one name, so a worker must forget those of the study before.
    """

    works: Mapping[str, Work]
    clashing: bool
    _current: dict[str, Work] = field(default_factory=dict)

    def run(self, job: StudyJob, *watch: Any) -> Cell:
        if job.study not in self._current:
            if self.clashing:
                local_files.forget()
            self._current = {job.study: copy.copy(self.works[job.study])}
        return self._current[job.study].run(job.job, *watch)


class SuiteRun:
    """progress: as for `fill`.
    report: write each study's page. One that is already there is always brought up to date.
    on_study: is given a study's name once it is over, with why it could not run or else "".
    """

    def __init__(
        self,
        suite: Suite,
        folder: Path,
        *,
        jobs: int | None = None,
        fresh: bool = False,
        executor: Any = None,
        progress: Progress = lambda done, total: None,
        report: bool = False,
        on_study: Callable[[str, str], None] = lambda name, problem: None,
    ) -> None:
        self.suite, self.folder, self.jobs, self.fresh, self.executor = suite, folder, jobs, fresh, executor
        self.progress, self.report, self.on_study = progress, report, on_study
        self.results: dict[str, Results] = {}
        self.problems: dict[str, str] = {}
        self._plans: dict[str, Plan] = {}
        self._ledgers: dict[str, Ledger] = {}

    def run(self) -> Record:
        members = self._bindable()
        SUITE.check(self.folder / FILE)
        check_run(self.folder, self.jobs)
        # Cells that run in this process need their study's modules to be the loaded ones.
        is_here = self.jobs == 0 and self.executor is None
        for batch in [[member] for member in members] if is_here else [members]:
            self._fill(batch)
        names = [member.name for member in self.suite.members]
        if not self.results:
            raise SimbenchError(f"{self.suite.name}: none of its studies can run. {self.problems[names[0]]}")
        results = {name: self.results[name] for name in names if name in self.results}
        record = Record(self.suite.title, names, results, self.problems)
        record.write(self.folder)
        return record

    @contextmanager
    def _apart(self, name: str) -> Iterator[None]:
        """Whatever goes wrong inside stops this study alone."""
        try:
            yield
        except Exception as error:
            self.problems[name] = describe(error)
            self.on_study(name, self.problems[name])

    def _bindable(self) -> list[Member]:
        """The studies whose specs are valid. A fault that all of them have is the suite's own."""
        faults = {}
        for member in self.suite.members:
            try:
                member.bind()
            except SimbenchError as error:
                faults[member.name] = str(error)
        causes = {faults.get(member.name, "").removeprefix(f"{member.source}: ") for member in self.suite.members}
        if len(causes) == 1 and len(faults) > 1:
            raise SimbenchError(f"{self.suite.name}: {causes.pop()}")
        for name, fault in faults.items():
            with self._apart(name):
                raise SimbenchError(fault)
        return [member for member in self.suite.members if member.name not in faults]

    def _fill(self, members: Sequence[Member]) -> None:
        works, code = dict[str, Work](), Code([])
        for member in members:
            with self._apart(member.name):
                CUBE.check(self.folder / member.name / "cube.nc")
                if self.report:
                    PAGE.check(self.folder / member.name / "report.html")
                plan = make_plan(member.bind(), self.executor)
                ledger = Ledger(plan, self.folder, self.jobs, self.fresh)
                if ledger.pending:
                    works[member.name] = plan.work()
                    code.files |= plan.code.files
                    code.versions |= plan.code.versions
                self._plans[member.name], self._ledgers[member.name] = plan, ledger
        self._report_progress()
        for name in [name for name in self._plans if name not in works]:
            self._finish(name)
        jobs: Any = [
            ((name, key), StudyJob(name, job)) for name in works for key, job in self._ledgers[name].pending.items()
        ]
        modules = [Path(file).name for file in code.files if file.endswith(".py")]
        if jobs:
            work = Works(works, clashing=len(works) > 1 and len(set(modules)) < len(modules))
            with closing(dispatch(work, code, jobs, self.executor, self.jobs)) as cells:
                for place, cell in cells:
                    self._enter(*place, cell=cell)

    def _enter(self, name: str, key: str, *, cell: Cell) -> None:
        self._ledgers[name].enter(key, cell)
        self._report_progress()
        if not self._ledgers[name].pending:
            self._finish(name)

    def _report_progress(self) -> None:
        ledgers = self._ledgers.values()
        if total := sum(ledger.total for ledger in ledgers):
            self.progress(total - sum(len(ledger.pending) for ledger in ledgers), total)

    def _finish(self, name: str) -> None:
        with self._apart(name):
            cells = self._ledgers[name].cells(self.executor)
            finished = Finished(self._plans.pop(name), cells, self.folder / name, self.folder / "cache")
            if self.report or PAGE.is_at(finished.folder / "report.html"):
                finished.write_page()
            self.results[name] = finished.results
            self.on_study(name, "")
        self._ledgers[name].done.clear()
