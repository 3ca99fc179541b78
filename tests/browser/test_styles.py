import re

from overlapcore.dashboard.core.live.channel import STATIC


def test_streamlit_still_has_every_test_id_that_the_styles_select(visit):
    sources = [STATIC / "style.css", *STATIC.parents[1].rglob("*.py")]
    text = "".join(source.read_text(encoding="utf-8") for source in sources)
    missing = set(re.findall(r'data-testid="(\w+)"', text))
    missing.remove("stProgress")  # It shows only while a job runs.
    for path in ("/", "/overlap", "/data", "/compare", "/papers"):
        found = visit(path).locator("[data-testid]")
        missing -= set(found.evaluate_all("nodes => nodes.map(node => node.dataset.testid)"))
    assert missing == set()
