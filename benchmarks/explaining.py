"""What importances, maps and missed judgements add to a run, and how soon a page answers in a browser."""

import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.timing import command, duration, header, row

SPEC = """
explain = {}
dataset = {{ use = "simulated", items = {}, columns = {}, judgements = {} }}
algorithms = {{ euclidean = {{}}, auto = {{}} }}
"""
DRAWN = "[...document.querySelectorAll('.chart')].every(chart => chart.dataset.drawn)"


def opening(page: Path) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        tab.goto(page.as_uri())
        tab.click("nav a[href='#leaderboard']")
        answered = time.perf_counter() - start
        tab.wait_for_function(DRAWN, polling=50)
        drawn = time.perf_counter() - start
    print(
        f"\nThe page of ismir2012 takes a click after {duration(answered)}, and has all charts after {duration(drawn)}."
    )


def main() -> None:
    header("items", "columns", "answers", "explain = false", "default", "added")
    with tempfile.TemporaryDirectory() as folder:
        for shape in ((300, 24, 1000), (200, 2000, 2000), (2000, 100, 50_000)):
            seconds = []
            for explain in ("false", "true"):
                Path(folder, "spec.toml").write_text(SPEC.format(explain, *shape))
                seconds.append(command("simbench", "spec.toml", "--fresh", cwd=folder).seconds)
            row(*(f"{each:,}" for each in shape), *map(duration, seconds), f"{seconds[1] / seconds[0] - 1:.0%}")
        command("simbench", "ismir2012", cwd=folder)
        opening(Path(folder, "results/ismir2012/report.html"))
