"""Every page passes axe-core in both themes, and a phone shows what a tap does."""

import os

import pytest
from playwright.sync_api import expect

from benchmarks.browser import PHONE, PROJECTOR, live_plot, settle
from overlapcore.paths import APP_ROOT
from tests.browser.test_tour import PAGES

AXE = APP_ROOT / ".venv/npm/node_modules/axe-core/axe.min.js"
TOUCH = {"viewport": PHONE, "has_touch": True, "is_mobile": True}
OPENINGS = ["" if name == "Home" else name.lower() for name in PAGES]
UNFOLD = """() => document.querySelectorAll('details:not([open]) > summary')
  .forEach(summary => summary.click())"""
# A colour that is still changing would be judged as it is half-way.
AT_REST = """theme => !document.querySelector('[data-testid=stSkeleton], [data-testid=stProgress]')
  && getComputedStyle(document.querySelector('[data-testid=stApp]')).colorScheme === theme
  && document.getAnimations().every(each => each.playState !== 'running')"""
FINDINGS = """async () => (await axe.run({ resultTypes: ['violations'] })).violations
  .flatMap(({ id, nodes }) => nodes
    .filter(({ impact }) => ['serious', 'critical'].includes(impact))
    .map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)} ${failureSummary}`))"""


@pytest.fixture(scope="module")
def axe():
    if not AXE.is_file():
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse("axe-core is missing. `make test-browser` installs it with npm.")
    return AXE.read_text(encoding="utf-8")


def come_to_rest(page, theme):
    page.emulate_media(color_scheme=theme)
    for _ in range(2):  # A job's result brings a run, and more widgets.
        page.wait_for_function(AT_REST, arg=theme, timeout=180_000)
        settle(page)


def findings(page, axe):
    page.evaluate(axe)
    come_to_rest(page, "light")
    page.evaluate(UNFOLD)
    found = []
    for theme in ("light", "dark"):
        come_to_rest(page, theme)
        found += [f"{theme}, {each}" for each in page.evaluate(FINDINGS)]
    return found


@pytest.mark.parametrize(
    ("path", "viewport"),
    [
        *((path, PROJECTOR) for path in OPENINGS),
        ("overlap?lesson=nu", PHONE),
        ("compare?compare-tab=downloads", PROJECTOR),
        ("papers?papers-tab=overlap", PHONE),
    ],
)
def test_a_page_has_no_serious_finding_and_its_figures_are_described(visit, axe, path, viewport):
    page = visit(f"/{path}", viewport=viewport)
    assert findings(page, axe) == []
    figures = page.locator(".js-plotly-plot").all()
    assert figures or path not in OPENINGS
    for figure in figures:
        assert figure.get_attribute("role") == "img"
        assert len(figure.get_attribute("aria-label").split()) > 5


def test_a_figures_description_has_its_axes_its_keys_and_its_answer(visit):
    plot = live_plot(visit("/"), "class-overlap")
    drawn = "A chart of x2 against x1, showing A, B, true overlap, fewest errors."
    answer = plot.locator(".live-caption").inner_text()
    expect(plot.locator(".live-graph")).to_have_accessible_name(f"{drawn} {answer}")


@pytest.mark.parametrize(("path", "tab"), [("schemes", "Scores"), ("papers", "Overlap")])
def test_a_tapped_tab_comes_into_view(visit, path, tab):
    page = visit(f"/{path}", **TOUCH)
    control = page.get_by_role("tab", name=tab)
    control.evaluate("tab => tab.scrollIntoView({ block: 'end' })")
    control.tap()
    settle(page)
    expect(page.get_by_role("table").first).to_be_in_viewport(timeout=60_000)


def test_only_a_table_that_is_cut_off_says_so(visit):
    page = visit("/papers?papers-tab=overlap", viewport=PHONE)
    expect(page.locator("[data-cut]")).to_have_count(1, timeout=60_000)
    page.set_viewport_size(PROJECTOR)
    expect(page.locator("[data-cut]")).to_have_count(0, timeout=60_000)


def test_home_offers_three_ways_on_and_each_page_leads_to_the_next(visit):
    page = visit("/")
    for way in ("Learn", "Teach", "Bring a table"):
        expect(page.get_by_role("link", name=way)).to_be_in_viewport()
    page.get_by_role("link", name="Teach").click()
    expect(page.get_by_role("link", name="Is imbalance harmful")).to_be_in_viewport(timeout=60_000)
    for name in PAGES[2:]:
        settle(page)
        page.get_by_role("link", name=f"Next: {name}").click()
        page.wait_for_url(f"**/{name.lower()}*")
