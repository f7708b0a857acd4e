import runpy
import subprocess
from pathlib import Path

import pytest

import simbench


@pytest.mark.parametrize("helps", [True, False])
def test_a_missing_extra_is_installed_once_and_the_command_runs_again(repository, monkeypatch, helps):
    installed = []

    def call(command, env=None, **options):
        if "pip" in command:
            installed.append(command[-1])
            return 0
        with monkeypatch.context() as patch:
            patch.setattr("os.environ", env)
            try:
                simbench.import_extra("json" if helps and installed else "absent_module", "encoders")
            except simbench.SimbenchError:
                return 1
        return 0

    monkeypatch.setattr(subprocess, "call", call)
    script = Path("try.py")
    script.write_bytes((repository / "try.py").read_bytes())
    assert runpy.run_path(str(script))["run"](["spec.toml"]) == (0 if helps else 1)
    assert installed == [".[encoders]"]
