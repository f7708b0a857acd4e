"""The page's layout at each width, in each theme, and on paper."""

import re

import pytest

pytestmark = pytest.mark.slow

# Texts that overlap, among those that this selector finds within each figure.
COLLISIONS = """selector => [...document.querySelectorAll('figure')].flatMap(figure => {
    const texts = [...figure.querySelectorAll(selector)].filter(text => text.checkVisibility({opacityProperty: true}));
    const boxes = texts.map(text => text.getBoundingClientRect());
    const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
    const hit = texts.filter((_, i) => boxes.some((box, k) => k > i && overlap(box, boxes[i])));
    return hit.map(text => text.textContent);
})"""
CUT_OFF = """() => [...document.querySelectorAll('.chart text')].filter(text => {
    const [own, chart] = [text, text.closest('svg')].map(each => each.getBoundingClientRect());
    return text.checkVisibility({opacityProperty: true}) && (own.left < chart.left - 2 || own.right > chart.right + 2);
}).map(text => text.textContent)"""
# Each leaderboard's scores: as written, and as read off its axis at the dot.
DOTS = """() => [...document.querySelectorAll('.board')].flatMap(board => {
    const middle = each => (box => (box.left + box.right) / 2)(each.getBoundingClientRect());
    const value = each => parseFloat(each.textContent.replace('−', '-'));
    const [first, ...rest] = board.querySelectorAll('thead .plot span'), last = rest.at(-1);
    const slope = (value(last) - value(first)) / (middle(last) - middle(first));
    return [...board.querySelectorAll('.plot .dot')].map(dot =>
        [value(dot.closest('tr').querySelector('b')), value(first) + slope * (middle(dot) - middle(first))]);
})"""
INKS = """() => [...new Set([...document.querySelectorAll('.chart text, h1, h2, p, th')].map(
    each => getComputedStyle(each)[each.tagName == 'text' ? 'fill' : 'color']))]"""


@pytest.fixture(scope="module", params=["study", "suite"])
def tab(request):
    return request.getfixturevalue(f"{request.param}_tab")


def luminance(colour):
    channels = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("width", [320, 768, 1024, 1280])
def test_nothing_overflows_collides_or_is_cut_off(tab, width):
    page = tab.at(width)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate(COLLISIONS, ".chart text:not([stroke])") == page.evaluate(CUT_OFF) == []
    assert page.evaluate(COLLISIONS, ".plot span, .board .label, .board .number") == []
    for written, read in page.evaluate(DOTS):
        assert read == pytest.approx(written, abs=0.3)
    for cell in page.eval_on_selector_all(".matrix [data-tip]", "all => all.map(c => [c.innerText, c.clientWidth])"):
        assert re.fullmatch(r"\d+\.\d", cell[0]) and cell[1] > 12

    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    assert page.locator("nav").bounding_box()["y"] == 0
    page.tap("nav a[href='#answer']")
    answer = page.locator(".finding").bounding_box()
    assert 0 < answer["y"] < answer["y"] + answer["height"] <= 640
    assert not tab.complaints


@pytest.mark.parametrize(("theme", "media"), [("light", "screen"), ("dark", "screen"), ("dark", "print")])
def test_all_text_stands_out_from_its_ground(tab, theme, media):
    page = tab.at(1280, theme, media)
    ground = luminance(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert (ground < 0.1) == ((theme, media) == ("dark", "screen"))
    for ink in page.evaluate(INKS):
        low, high = sorted([ground, luminance(ink)])
        assert (high + 0.05) / (low + 0.05) > 3, ink


def test_on_paper_a_heading_stays_with_what_follows_it(tab):
    page = tab.at(1280, "dark", "print")
    # Columns of a page's height are broken by the rules that break pages.
    parted = page.evaluate("""() => [700, 850, 1000].flatMap(height => {
        const main = document.querySelector('main');
        main.style.cssText = `columns: 700px; column-fill: auto; height: ${height}px; width: 700px; margin: 0`;
        const column = each => Math.floor(each.getClientRects()[0].left / 700);
        const next = header => header.nextElementSibling.querySelector('figure') ?? header.nextElementSibling;
        const parted = [...document.querySelectorAll('header')].filter(each => column(each) != column(next(each)));
        main.style.cssText = '';
        return parted.map(header => header.innerText);
    })""")
    assert parted == []
    assert not page.locator("nav:visible, button:visible").count()
