"""Set up .venv if it is not ready, then run simbench in it. This needs nothing but Python 3.11 or later.

python3 try.py demo        the same as `simbench demo`, and so for any other arguments
python3 try.py test        the tests; further arguments go to pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is what an older Python would run)
        sys.exit("simbench needs Python 3.11 or later.")
    testing = arguments[:1] == ["test"]
    stamp, wanted = ENVIRONMENT / ("test.ready" if testing else "run.ready"), (ROOT / "pyproject.toml").read_bytes()
    if not stamp.is_file() or stamp.read_bytes() != wanted:
        print(f"Installing into {ENVIRONMENT}. This takes a minute or two, once.", flush=True)
        if not PYTHON.exists():
            venv.create(ENVIRONMENT, with_pip=True)
        if status := subprocess.call(
            [PYTHON, "-m", "pip", "install", "-q", "-e", ".[test]" if testing else "."], cwd=ROOT
        ):
            return status
        stamp.write_bytes(wanted)
    if testing:
        return subprocess.call(
            [PYTHON, "-m", "pytest", "-q", "-n", "2", "--dist", "loadfile", *arguments[1:]], cwd=ROOT
        )
    return subprocess.call([PYTHON, "-m", "simbench", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
