"""What a reader does with a study's page."""

import re
from xml.etree import ElementTree

import pytest

pytestmark = pytest.mark.slow

LABELS = ["euclidean", "</script>", "=1+1", "50% & more_", "日本語", "[bold]a|b"]
VALUES = """chart => [...chart.querySelectorAll('.role-mark > *')].filter(mark => mark.__data__?.tooltip).map(mark => {
    const box = mark.getBoundingClientRect();
    return {x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2, tip: mark.__data__.tooltip};
})"""


@pytest.fixture
def page(study_tab):
    yield study_tab.at()
    study_tab.page.keyboard.press("Escape")
    assert not study_tab.complaints


def tooltip(page):
    names, texts = (page.locator(f"#tip:visible {tag}").all_inner_texts() for tag in ("dt", "dd"))
    return dict(zip(names, texts, strict=True))


def in_view(page, section):
    chart = page.locator(f"#{section} .chart").first
    chart.evaluate("chart => chart.scrollIntoView({block: 'center'})")
    return chart


def test_every_chart_is_drawn_offline_and_has_its_buttons(page):
    marks = page.eval_on_selector_all(".chart", "all => all.map(c => c.querySelectorAll('.role-mark > *').length)")
    assert min(marks) > 1
    for name in ("learning", "training", "samplings", "time", "margins", "weights", "matrices", "components"):
        assert page.locator(f"#{name} svg").count()
    for figure in page.locator("figure").all():
        buttons = figure.locator(".tools button").all_inner_texts()
        assert (buttons[:2] == ["SVG", "PNG"]) == bool(figure.locator(".chart, .board, .matrix").count())
        has_figures = figure.locator("table").count() or figure.evaluate("each => !!each.closest('#importance')")
        assert (buttons[-3:] == ["Text", "Markdown", "LaTeX"]) == bool(has_figures)
    assert "penalty=" in page.inner_text("#tuning")


def test_it_opens_with_the_answer_under_the_strictest_sampling(page):
    assert "“groups”" in page.inner_text(".finding")
    for words in ("euclidean", "“a/b” leaks", "Not converged", "singular <b>matrix</b>"):
        assert words in page.inner_text("#answer")
    for words in ("failed in", "published 77.7", "<u>Somebody</u>", "ceiling"):
        assert words in page.inner_text("#leaderboard")


def test_labels_stay_text(page):
    assert page.title() == page.inner_text("h1") == "</title><i>Study</i>"
    assert page.locator("#learning .chart").first.locator(".role-legend-label").all_text_contents() == LABELS
    assert all(label in page.inner_text(".board") for label in LABELS)


@pytest.mark.parametrize("section", ["learning", "time", "margins"])
def test_a_series_that_the_legend_has_faded_gives_no_value(page, section):
    chart = in_view(page, section)
    before = chart.evaluate(VALUES)
    chart.locator(".role-legend-label", has_text="</script>").click(force=True)
    own = [value for value in before if value["tip"]["Algorithm"] == "</script>"]
    assert own and chart.evaluate(VALUES) == own
    for value in [each for each in before if each not in own][:6]:
        page.mouse.move(value["x"], value["y"])
        assert tooltip(page).get("Algorithm", "</script>") == "</script>"
    page.touchscreen.tap(own[0]["x"] + 5, own[0]["y"] + 5)
    assert tooltip(page) == own[0]["tip"] and chart.evaluate(VALUES) == own
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    assert len(chart.evaluate(VALUES)) == len(before)


def test_a_tap_and_the_keyboard_open_values_under_plain_names(page):
    for section in page.eval_on_selector_all("section:has(.chart)", "all => all.map(section => section.id)"):
        chart = in_view(page, section)
        values = chart.evaluate(VALUES)
        page.touchscreen.tap(values[-1]["x"], values[-1]["y"])
        assert tooltip(page) in [value["tip"] for value in chart.evaluate(VALUES)], section
        assert all(re.fullmatch(r"[A-Z0-9][^_]*", name) for name in tooltip(page)), section
        name, text = (page.locator(f"#tip {tag}").first.bounding_box() for tag in ("dt", "dd"))
        assert name["y"] == text["y"] and name["x"] + name["width"] <= text["x"]
        page.keyboard.press("Escape")
        chart.press("ArrowRight")
        assert tooltip(page) == chart.evaluate(VALUES)[0]["tip"], section
    page.locator(".matrix [data-tip]").first.tap()
    assert "95% interval" in page.inner_text("#tip")
    page.locator(".board").first.press("ArrowDown")
    assert "Holm" in page.inner_text("#tip")


def test_a_saved_chart_says_that_its_sampling_leaks_and_is_light_on_a_dark_screen(study_tab):
    page, files = study_tab.at(theme="dark"), {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            page.locator("#learning figure").last.get_by_role("button", name=kind).click()
        files[download.value.suggested_filename] = download.value.path().read_bytes()
    svg, png = (files[f"learning-2-test-scores-under-sampling-a-b-leaks.{kind}"] for kind in ("svg", "png"))
    assert png.startswith(b"\x89PNG") and b'fill="white"' in svg
    assert "“a/b” (leaks)" in "".join(ElementTree.fromstring(svg).itertext())


@pytest.mark.parametrize(("button", "form"), [("Text", "table"), ("Markdown", "markdown"), ("LaTeX", "latex")])
def test_a_copied_leaderboard_has_the_numbers_of_show(page, cli, study, button, form):
    page.locator(".standing").last.get_by_role("button", name=button).click()
    page.locator(".standing").last.get_by_role("button", name="Copied").first.wait_for()
    copied, shown = (
        page.evaluate("navigator.clipboard.readText()"),
        cli("show", study, "--sampling", "a/b", "--format", form)[1],
    )
    figures = re.findall(r"\d+\.\d+(?: \S+ \d+\.\d+)?", shown)
    assert len(figures) >= 5 and all(figure in copied for figure in figures)
    assert "a/b (leaks)" in copied and {"latex": r"50\% \& more\_"}.get(form, "日本語") in copied
