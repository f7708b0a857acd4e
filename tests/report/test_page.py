import shutil

import pytest
import vl_convert
import xarray as xr

import simbench
from simbench.report import write_report

LABELS = ["euclidean", "</script>", "=1+1", "50% & more_", "日本語", "[bold]a|b"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs a browser: install chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield (browser := playwright.chromium.launch(executable_path=chromium))
        browser.close()


@pytest.fixture(scope="module")
def report(study):
    write_report(study, study / "report.html")
    return study / "report.html"


def drawn(browser, path, **options):
    """The page once its charts are drawn, with no network, and what it complained of or asked for."""
    page, complaints = browser.new_page(offline=True, **options), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: request.url == path.as_uri() or complaints.append(request.url))
    page.goto(path.as_uri())
    page.wait_for_function("!document.querySelector('.chart:not([data-drawn])')")
    return page, complaints


@pytest.fixture(scope="module")
def desktop(browser, report):
    return drawn(browser, report)


def test_every_chart_is_drawn_offline_without_complaint(desktop):
    page, complaints = desktop
    marks = page.eval_on_selector_all(".chart", "all => all.map(c => c.querySelectorAll('.role-mark > *').length)")
    assert not complaints and min(marks) > 1
    for name in ("differences", "learning", "training", "samplings", "time", "margins", "weights", "matrices"):
        assert page.locator(f"#{name} svg").count()
    assert "of the index range" in page.inner_text("#components")
    assert "penalty=" in page.inner_text("#tuning")


def test_it_opens_with_the_answer_under_the_strictest_sampling(desktop):
    answer = desktop[0].inner_text("#answer")
    assert "under sampling “groups”" in desktop[0].inner_text(".finding")
    for words in ("baseline euclidean, a significant lead", "human ceiling", "900 answers", "“a/b” leaks"):
        assert words in answer
    for words in ("Not converged", "singular <b>matrix</b>", "failed in", "published 77.7", "<u>Somebody</u>"):
        assert words in answer


def test_labels_stay_text(desktop):
    page, _ = desktop
    assert page.title() == page.inner_text("h1") == "</title><i>Study</i>"
    assert page.locator("#learning .chart").first.locator(".role-legend-label").all_text_contents() == LABELS
    assert all(label in page.inner_text(".board") for label in LABELS)


def test_the_legend_filters_and_points_have_tooltips(desktop):
    page, _ = desktop
    chart = page.locator("#learning .chart").first
    lines = "all => all.map(line => line.getAttribute('opacity') ?? '1').filter(opacity => opacity == '1').length"
    assert chart.locator(".mark-line path").evaluate_all(lines) == len(LABELS)
    chart.locator(".role-legend-label").nth(1).click(force=True)
    page.wait_for_selector("#learning .mark-line path[opacity='0.06']", state="attached")
    assert chart.locator(".mark-line path").evaluate_all(lines) == 1
    chart.locator(".mark-symbol.role-mark path").nth(1).hover(force=True)
    assert "euclidean" in page.wait_for_selector("#vg-tooltip-element.visible").inner_text()


def test_one_algorithm_at_one_size_fits_a_dark_phone(browser, tmp_path):
    spec = {"dataset": {"use": "simulated"}, "algorithms": {"long" * 30: {"use": "euclidean"}}}
    simbench.run(spec, tmp_path, jobs=1, report=True)
    phone = {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark"}
    page, complaints = drawn(browser, tmp_path / "report.html", **phone)
    assert not complaints and page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 28)"


@pytest.mark.parametrize("algorithms", [["[bold]a|b"], ["[bold]a|b", "euclidean"]])
def test_a_page_is_written_whatever_failed(study, tmp_path, algorithms):
    cube = xr.load_dataset(study / "cube.nc").sel(algorithm=algorithms, sampling=["groups"])
    write_report(cube, tmp_path / "page.html")
    assert ("No algorithm has a score" in (tmp_path / "page.html").read_text(encoding="utf-8")) == (
        len(algorithms) == 1
    )


def test_the_script_is_built_once(report, study, tmp_path, monkeypatch):
    monkeypatch.delattr(vl_convert, "javascript_bundle")
    write_report(study, tmp_path / "again.html", "odd_one_out_accuracy")
    assert "% of odd ones out picked" in (tmp_path / "again.html").read_text(encoding="utf-8")
