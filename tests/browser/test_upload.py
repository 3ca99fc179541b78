import csv

import pytest
from playwright.sync_api import expect

from benchmarks.browser import PHONE, PROJECTOR, live_plot, settle
from overlapcore.text import quoted
from tests.browser.test_work_survives import NEW_ROWS, open_downloads, open_step, send

IMAGE, LINK, FORMULA = "<img src=x onerror=alert(1)>", "[a](b) **c** %{x}", "=1+1"


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click(timeout=90_000)


def downloaded(page, label):
    with page.expect_download(timeout=90_000) as download:
        press(page, label)
    return list(csv.reader(download.value.path().read_text().splitlines()))


def test_a_failed_upload_leaves_the_data_in_place(visit):
    page = visit("/data?data=haberman")
    send(page, "one class.csv", [["x", "label"], [1, "a"], [2, "a"]])
    expect(page.get_by_role("alert")).to_contain_text("only one class", timeout=30_000)
    expect(page.get_by_role("button", name="Use this data")).to_be_disabled()
    press(page, "Cancel")
    expect(live_plot(page, "diagnosis")).to_contain_text("2.8:1", timeout=30_000)


def test_from_upload_to_predictions_with_names_that_look_like_markup(visit):
    page = visit("/data")
    rows = [[f"c{n:03}", n % 7 + 7 * (n < 10), FORMULA if n < 10 else LINK] for n in range(30)]
    send(page, "**bold**.csv", [["id", IMAGE, "label"], *rows])
    press(page, "Use this data")
    main = page.get_by_test_id("stMain")
    expect(live_plot(page, "diagnosis")).to_contain_text("2.0:1", timeout=30_000)
    expect(live_plot(page, "diagnosis")).to_contain_text("Remaining error", timeout=90_000)
    settle(page)
    expect(live_plot(page, "feature").locator(".xtitle")).to_have_text(IMAGE)
    expect(main.locator(".st-key-finding")).to_contain_text(
        f"{quoted([IMAGE])} alone gives the label away"
    )
    expect(page.get_by_test_id("stSidebar")).to_contain_text("**bold**.csv")
    assert main.locator("img[src=x], a[href=b]").count() == 0

    expect(main).to_contain_text(f"100% “{LINK}”")
    expect(main).to_contain_text(f"{IMAGE} ≤ ")
    assert main.locator("img[src=x], a[href=b]").count() == 0
    page.get_by_role("tab", name="Class by class").click()
    expect(live_plot(page, "classes").locator(".ytick")).to_have_text([FORMULA, LINK])

    open_downloads(page)
    header, first, *_ = downloaded(page, "Download annotated rows")
    assert (header[:4], first[:3]) == (["id", IMAGE, "label", "region"], ["c000", "7", "'=1+1"])

    open_step(page, "4 Predict")
    send(page, "new.csv", [[IMAGE, "id"], [23, "n1"], [3, "n2"]], NEW_ROWS)
    press(page, "Predict 2 rows")
    predictions = downloaded(page, "Download predictions")
    assert [row[1:3] for row in predictions] == [
        ["id", "prediction"],
        ["n1", "'=1+1"],
        ["n2", LINK],
    ]

    stranger = visit(page.url)
    expect(stranger.get_by_role("alert")).to_contain_text("file is not here")


def test_of_two_labels_the_visitor_picks_one_and_then_sees_the_group(visit):
    page = visit("/data")
    rows = [[f"p{n // 4}", n % 7, n % 3, "ab"[n // 4 % 2]] for n in range(48)]
    send(page, "visits.csv", [["patient_id", "dose", "target", "outcome"], *rows])
    expect(page.get_by_role("alert")).to_contain_text("'target', 'outcome'", timeout=30_000)
    page.get_by_role("combobox", name="Label column").click()
    page.get_by_role("option", name="outcome").click()
    expect(page.get_by_test_id("stMain")).to_contain_text("'patient_id' was taken for the group")
    expect(page.get_by_role("button", name="Use this data")).to_be_enabled()


@pytest.mark.parametrize("window", [PROJECTOR, PHONE], ids=["projector", "phone"])
def test_each_step_opens_in_view_and_a_double_click_accepts_once(visit, window):
    page = visit("/data?data-tab=upload")
    page.set_viewport_size(window)
    rows = [[n % 7 + 9 * (n < 12), n % 5, "ill" if n < 12 else "well"] for n in range(40)]
    send(page, "visits.csv", [["dose", "age", "outcome"], *rows])
    accept = page.get_by_role("button", name="Use this data")
    expect(accept).to_be_in_viewport(timeout=60_000)
    expect(page.get_by_test_id("stDataFrame").first).to_be_in_viewport(ratio=0.9)
    settle(page)
    accept.dblclick(delay=150)
    expect(page.get_by_text("Next step:").first).to_be_in_viewport(timeout=90_000)
    settle(page)
    expect(accept).to_have_count(0)
    open_step(page, "4 Predict")
    expect(page.get_by_test_id("stFileUploader")).to_be_in_viewport()
