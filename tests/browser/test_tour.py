"""Every page in turn, by the navigation bar, as a visitor goes."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import settle

PAGES = (
    "Home",
    "Data",
    "Overlap",
    "Schemes",
    "Hyperplanes",
    "Ensemble",
    "Tune",
    "Compare",
    "Papers",
)
DRAWN_FROM_THE_DATA = ("Data", "Overlap", "Schemes", "Hyperplanes", "Ensemble")


def tour(page):
    """Yields each page's name and text, once its figure is drawn and it shows no error."""
    for name in PAGES:
        page.get_by_test_id("stHeader").get_by_role("link", name=name).click()
        settle(page)
        page.locator(".live-graph .main-svg").first.wait_for(timeout=90_000)
        assert page.get_by_test_id("stAlertContentError").all_inner_texts() == [], name
        assert page.get_by_test_id("stException").count() == 0, name
        yield name, page.get_by_test_id("stMain").text_content()


def test_ionosphere_is_shown_on_every_page(visit):
    page = visit("/ensemble?data=ionosphere")
    for name, text in tour(page):
        assert "data=ionosphere" in page.url, name
        assert "bad" in text or name not in DRAWN_FROM_THE_DATA, name


def test_the_menu_names_each_pages_own_example(visit):
    page = visit("/overlap")
    page.get_by_test_id("stHeader").get_by_role("link", name="Schemes").click()
    menu = page.get_by_role("combobox", name="Data set")
    expect(menu).to_have_value("Example: Rings", timeout=60_000)


def test_an_uploaded_file_is_shown_on_every_page_and_its_words_stay_text(visit, tmp_path):
    rare, column = "<b>**rare**</b> $x$", '<a href="/x">[age](/y)</a>'
    rng = np.random.default_rng(0)
    is_rare = np.arange(120) % 4 == 0
    table = {
        column: rng.normal(is_rare).round(3),
        ":red[income]": rng.normal(is_rare).round(3),
        "plan": rng.choice(["basic", "full", None], 120),
        "class": np.where(is_rare, rare, "usual"),
    }
    pd.DataFrame(table).to_csv(tmp_path / "mine.csv", index=False)

    page = visit("/data?data-tab=upload")
    page.locator("input[type=file]").first.set_input_files(tmp_path / "mine.csv")
    page.get_by_role("button", name="Use this data").click()
    settle(page)
    for name, text in tour(page):
        assert "data=uploaded" in page.url, name
        assert rare in text or name not in DRAWN_FROM_THE_DATA, name
        assert page.locator('[href="/x"], [href="/y"]').count() == 0, name
