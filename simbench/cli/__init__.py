"""The `simbench` command. Each command has a file of its own, which imports what it needs only when it runs."""

import sys
from collections.abc import Sequence

from simbench.base.errors import SimbenchError
from simbench.base.signals import Terminated, terminable
from simbench.base.terminal import guarded

COMMANDS = {
    "init": "Write a spec for your own items and judgements.",
    "check": "Validate a spec and describe its data, without fitting.",
    "raters": "List each person's agreement with the others, consistency and catch trials.",
    "show": "Print a cube's scores as a table, CSV, Markdown or LaTeX.",
    "compare": "Test which differences between algorithms are significant.",
    "report": "Rebuild the report from a cube, or export its figures.",
    "merge": "Join cubes made on the same data and folds.",
    "fit": "Train one algorithm on all judgements and save the model.",
    "neighbours": "List the items that a saved model finds most similar.",
    "embed": "Write the items' coordinates as a table, from a spec or a saved model.",
    "weights": "Export a model's facet weights as a table, or load edited ones.",
    "listeners": "Fit each group of listeners and compare the groups.",
    "plugins": "List the installed plugins and their options.",
    "new-plugin": "Write an installable package with a learner to start from.",
    "schema": "Print a JSON Schema of specs, for editors.",
}
FOLDERS = {"cubes": ("show", "compare", "report", "merge"), "models": ("fit", "neighbours", "embed", "weights")}


def _version() -> str:
    from importlib.metadata import version

    return version("simbench-triplets")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and give its exit status."""
    with guarded() as out:
        status = _status(sys.argv[1:] if arguments is None else arguments)
        out.flush()
        if out.fault:
            print(f"The output could not be written ({out.fault.strerror}).", file=sys.stderr)
        return status or int(bool(out.fault))


def _status(arguments: Sequence[str]) -> int:
    try:
        with terminable():
            return _dispatch(arguments)
    except SimbenchError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt as signal:
        print("Stopped. Finished cells are kept: run the same command (without --fresh) to go on.", file=sys.stderr)
        return 143 if isinstance(signal, Terminated) else 130


def _dispatch(arguments: Sequence[str]) -> int:
    from cyclopts import App, CycloptsError, Parameter

    from simbench.cli.run import run

    app = App(
        name="simbench",
        help="Benchmark ways to learn similarity from human judgements. Try: simbench demo",
        help_format="plaintext",
        version=_version,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    app.default(run)
    for order, (name, summary) in enumerate(COMMANDS.items()):
        module = name.replace("-", "_")
        folder = next((f"{folder}." for folder, names in FOLDERS.items() if name in names), "")
        app.command(f"simbench.cli.{folder}{module}:{module}", name=name, help=summary, sort_key=order)
    try:
        return app(arguments, exit_on_error=False) or 0
    except CycloptsError:  # it has printed its message
        return 2
