"""The manual's examples, run in the order of their page."""

import re
import shlex
from pathlib import Path

import pytest

import simbench
from simbench.core.study import load_study

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"(?:[Ss]ave this (?:one )?as `([^`]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize("page", ["embeddings", "specs", "sampling", "scores", "models", "plugins"])
def test_the_examples_of_a_page_run(page, cli):
    run_examples(page, cli)


@pytest.mark.slow
def test_the_worked_example_of_ratings_prints_what_its_page_shows(cli):
    pytest.importorskip("librosa", reason="needs the audio extra")
    printed, page = " ".join(run_examples("ratings", cli).split()), (ROOT / "docs/ratings.md").read_text("utf-8")
    shown = re.findall(r"^(?:p0\d|noise ceiling)  .*", page, re.MULTILINE)
    assert len(shown) == 4 and all(" ".join(line.split()) in printed for line in shown)


def run_examples(page, cli):
    """Returns all that the commands print. A `diff` adds a line to the file that was saved last."""
    saved, everything = None, ""
    blocks = BLOCK.findall((ROOT / f"docs/{page}.md").read_text(encoding="utf-8"))
    assert len(blocks) >= 3
    for name, language, text in blocks:
        if name:
            (saved := Path(name)).write_text(text, encoding="utf-8")
        elif language == "diff":
            kept, added = (line[1:] for line in text.splitlines())
            saved.write_text(saved.read_text("utf-8").replace(kept, f"{kept}\n{added}"), encoding="utf-8")
        elif language == "toml":
            Path("example.toml").write_text(text, encoding="utf-8")
            cube = simbench.run("example.toml", jobs=1)
            assert (cube.accuracy.notnull() == (cube.applicable == 1)).all()  # samplings differ in their folds
        elif language == "python":
            exec(text, {})
        for line in text.splitlines() if language == "sh" else ():
            status, printed = cli(*shlex.split(line, comments=True)[1:])
            assert status == 0, printed
            everything += printed
    return everything


def test_the_readme_spec_is_valid():
    Path("spec.toml").write_text(re.search(r"```toml\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[1])
    assert [algorithm.label for algorithm in load_study("spec.toml").algorithms] == ["euclidean", "auto", "mlr"]


def test_the_reference_page_is_up_to_date(cli):
    assert cli("plugins", "simbench-triplets", "--markdown") == (0, (ROOT / "docs/reference.md").read_text("utf-8"))


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_to_a_page_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        headings = re.findall(
            r"^#+ (.*)", (page.parent / (target or page.name)).read_text("utf-8", "replace"), re.MULTILINE
        )
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
