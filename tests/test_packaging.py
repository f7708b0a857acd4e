"""The built wheel, in a fresh environment outside the checkout. It borrows its dependencies, so it needs no network."""

import ast
import os
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import xarray as xr
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True, scope="module")
def away_from_the_checkout():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        yield


def call(*words, **more):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **more)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(source, folder, *flags):
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, *flags, source)
    return next(Path(folder).glob("*.whl"))


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from the sdist, so that both are tested."""
    return build(repository, tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    call(Path(paths["scripts"], "python"), "-m", "pip", "install", "--no-index", "--no-deps", wheel)
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return Path(paths["scripts"])


def test_the_wheel_holds_the_code_the_specs_and_the_templates_and_nothing_else(wheel, repository):
    names = set(zipfile.ZipFile(wheel).namelist())
    for source, target in [
        ("simbench",) * 2,
        ("plugins/simbench_plugins", "simbench_plugins"),
        ("specs", "simbench_specs"),
    ]:
        files = [
            path for path in (repository / source).rglob("*") if path.is_file() and "__pycache__" not in path.parts
        ]
        expected = {f"{target}/{path.relative_to(repository / source).as_posix()}" for path in files}
        assert expected <= names
        names -= expected
    assert all(".dist-info/" in name for name in names)
    assert any(name.endswith("LICENSE") for name in names)


def test_everything_that_is_imported_is_declared(repository):
    project = tomllib.loads((repository / "pyproject.toml").read_text())["project"]
    extras = [each for name, own in project["optional-dependencies"].items() if name != "test" for each in own]
    declared = {canonicalize_name(Requirement(each).name) for each in project["dependencies"] + extras}
    sources = [
        path for folder in ("simbench", "plugins/simbench_plugins") for path in (repository / folder).rglob("*.py")
    ]
    imported = set()
    for node in (node for path in sources for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported |= {node.module} if isinstance(node, ast.ImportFrom) else {each.name for each in node.names}
    modules = {name.partition(".")[0] for name in imported} - {*sys.stdlib_module_names, "simbench", "simbench_plugins"}
    providers = packages_distributions() | {"PIL": ["pillow"], "pydantic_core": ["pydantic"]}  # which pins it
    assert len(modules) > 20
    assert not [name for name in modules if not declared & set(map(canonicalize_name, providers.get(name, [name])))]


def test_a_shipped_spec_is_found_by_name(programs):
    assert str(programs.parent) in call(programs / "python", "-c", "import simbench; print(simbench.__file__)")
    assert "demo is valid" in call(programs / "simbench", "check", "demo")


def test_a_generated_plugin_and_the_example_install_pass_their_tests_and_run(programs, repository):
    call(programs / "simbench", "new-plugin", "my-learner")
    for source in (Path("my-learner"), repository / "plugins/simbench-example"):
        package = build(source, Path("dist", source.name), "--wheel")
        call(programs / "python", "-m", "pip", "install", "--no-index", "--no-deps", package)
        call(programs / "python", "-m", "pytest", "-p", "no:cacheprovider", source / "tests")
    Path("spec.toml").write_text('dataset = "simulated"\n[algorithms]\neuclidean = {}\nmy-learner = {}\noasis = {}')
    call(programs / "simbench", "spec.toml")
    accuracy = xr.load_dataset("results/spec/cube.nc").accuracy.sel(split="test", sampling="groups")
    baseline, *learned = accuracy.mean("fold").values.ravel()
    assert min(learned) > baseline + 0.1


@pytest.mark.parametrize(
    ("module", "extra", "arguments"),
    [("distributed", "dask", ["demo", "--scheduler", "tcp://127.0.0.1:1"]), ("librosa", "audio", ["check", "a.toml"])],
)
def test_a_missing_extra_is_named(module, extra, arguments):
    Path("sounds").mkdir()
    for name in "abc":
        Path(f"sounds/{name}.wav").touch()
    Path("a.csv").write_text("a,b,c")
    Path("a.toml").write_text(
        'algorithms.svm = {}\n[dataset]\nuse = "tables"\nitems = "sounds"\njudgements = "a.csv"\nkind = "triplets"'
    )
    program = f"import sys; sys.modules[{module!r}] = None; from simbench.cli import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert done.returncode == 1
    assert f"`{extra}` extra" in done.stderr and "Traceback" not in done.stderr
