import os
import subprocess
import sys

import pytest

LOOP = """
import simbench

def double(x):
    return 2 * x

print(simbench.compiled(double)(2), simbench.compiled(double, "f8(f8)")(3))
"""


@pytest.mark.slow
def test_a_loop_is_compiled_where_no_folder_can_be_written(tmp_path):
    (tmp_path / "loop.py").write_text(LOOP)
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file in a folder's place stops root too
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    done = subprocess.run([sys.executable, "loop.py"], env=os.environ | places, capture_output=True, text=True)
    assert done.stdout.split() == ["4", "6.0"], done.stderr


def test_nothing_else_calls_numba(repository):
    sources = [*repository.glob("simbench/**/*.py"), *repository.glob("plugins/simbench_plugins/**/*.py")]
    callers = [
        path.name
        for path in sources
        if any(f"{w} numba" in path.read_text("utf-8") for w in ("    import", "\nimport", "\nfrom"))
    ]
    assert callers == ["compiling.py"]
