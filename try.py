"""Set up .venv if it is not ready, then run simbench in it. This needs nothing but Python 3.14 or later.

python3 try.py demo        the same as `simbench demo`, and so for any other arguments
python3 try.py test        the tests; further arguments go to pytest

An optional extra, such as `encoders`, is installed when a command first needs it.
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 14):  # noqa: UP036 (this file is what an older Python would run)
        sys.exit("simbench needs Python 3.14 or later.")
    testing = arguments[:1] == ["test"]
    stamp, wanted = ENVIRONMENT / ("test.ready" if testing else "run.ready"), (ROOT / "pyproject.toml").read_bytes()
    if not stamp.is_file() or stamp.read_bytes() != wanted:
        print(f"Installing into {ENVIRONMENT}. This takes a minute or two, once.", flush=True)
        if not PYTHON.exists():
            venv.create(ENVIRONMENT, with_pip=True)
        if status := install("-e", ".[test]" if testing else "."):
            return status
        stamp.write_bytes(wanted)
    if testing:
        return subprocess.call(
            [PYTHON, "-m", "pytest", "-q", "-n", "2", "--dist", "loadfile", *arguments[1:]], cwd=ROOT
        )
    return run(arguments)


def run(arguments: list[str]) -> int:
    """Run the command. If it stops for want of an extra, install that and run it again."""
    installed: set[str] = set()
    with tempfile.TemporaryDirectory() as folder:
        wanted = Path(folder, "extras")
        wanted.touch()
        while True:
            environment = os.environ | {"SIMBENCH_WANTED_EXTRAS": str(wanted)}
            status = subprocess.call([PYTHON, "-m", "simbench", *arguments], env=environment)
            extras = set(wanted.read_text().split()) - installed
            if not (status and extras):
                return status
            print(f"Installing the extra {' and '.join(sorted(extras))}, and starting again.", file=sys.stderr)
            if status := install("-e", f".[{','.join(sorted(extras))}]"):
                return status
            installed |= extras


def install(*requirement: str) -> int:
    return subprocess.call([PYTHON, "-m", "pip", "install", "-q", *requirement], cwd=ROOT, stdout=sys.stderr)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
