import shutil

import pytest

import simbench
from simbench.report import write_report

DRAWN = "[...document.querySelectorAll('.chart')].every(chart => chart.dataset.drawn == chart.clientWidth)"


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs a browser: install chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield (browser := playwright.chromium.launch(executable_path=chromium))
        browser.close()


class Tab:
    """A page with no network and a touch screen, and what it complained of or asked for."""

    def __init__(self, browser, path):
        context = browser.new_context(offline=True, has_touch=True, permissions=["clipboard-read", "clipboard-write"])
        self.page, self.complaints = context.new_page(), []
        self.page.on("console", lambda message: self.complaints.append(message.text))
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.on("request", lambda asked: asked.url.startswith("http") and self.complaints.append(asked.url))
        self.page.goto(path.as_uri())

    def at(self, width=1280, theme="light", media="screen"):
        """The page once its charts are drawn for this screen."""
        self.page.set_viewport_size({"width": width, "height": 640})
        self.page.emulate_media(color_scheme=theme, media="screen")
        self.page.wait_for_function(DRAWN, polling=100)
        self.page.emulate_media(media=media)
        return self.page


@pytest.fixture(scope="session")
def open_tab(browser):
    return lambda path: Tab(browser, path)


@pytest.fixture(scope="session")
def study_tab(open_tab, study):
    write_report(study, study / "report.html")
    return open_tab(study / "report.html")


@pytest.fixture(scope="session")
def suite_tab(open_tab, tmp_path_factory):
    """Two studies that run, of which one has a sampling that leaks, and one that cannot."""
    folder = tmp_path_factory.mktemp("suite")
    study = 'dataset = {use = "simulated", items = 30, judgements = 150, repeats = 2}\n[samplings.%s]\nfolds = 2\n'
    for name, sampler in {"new items of a long name": "items", "questions": "groups", "leaky": "constraints"}.items():
        (folder / f"{name}.toml").write_text(study % sampler + "[algorithms.euclidean]")
    (folder / "gone.toml").write_text(
        'dataset = {use = "tables", judgements = "gone.csv", kind = "triplets"}\n[algorithms.euclidean]'
    )
    algorithms = {"embedding": {"dimensions": 2}, "<b>a learner with a rather long label</b>": "logistic"}
    with pytest.warns(UserWarning, match="gone cannot run"):
        suite = {"studies": sorted(map(str, folder.glob("*.toml"))), "algorithms": algorithms}
        simbench.run(suite, folder, jobs=0, report=True)
    return open_tab(folder / "report.html")
