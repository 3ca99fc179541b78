import csv
import io

from playwright.sync_api import expect

from benchmarks.browser import live_plot, settle
from overlapcore.text import quoted

IMAGE, LINK, FORMULA = "<img src=x onerror=alert(1)>", "[a](b) **c** %{x}", "=1+1"


def upload(page, name, rows, position=0):
    csv.writer(text := io.StringIO()).writerows(rows)
    file = {"name": name, "mimeType": "text/csv", "buffer": text.getvalue().encode()}
    page.locator("input[type=file]").nth(position).set_input_files(file)


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click(timeout=90_000)


def downloaded(page, label):
    with page.expect_download(timeout=90_000) as download:
        press(page, label)
    return list(csv.reader(download.value.path().read_text().splitlines()))


def test_a_failed_upload_leaves_the_data_in_place(visit):
    page = visit("/data?data=haberman")
    upload(page, "one class.csv", [["x", "label"], [1, "a"], [2, "a"]])
    expect(page.get_by_role("alert")).to_contain_text("only one class", timeout=30_000)
    expect(page.get_by_role("button", name="Use this data")).to_be_disabled()
    press(page, "Cancel")
    expect(live_plot(page, "diagnosis")).to_contain_text("225 rows against 81", timeout=30_000)


def test_from_upload_to_predictions_with_names_that_look_like_markup(visit):
    page = visit("/data?data-tab=features")
    rows = [[f"c{n:03}", n % 7 + 7 * (n < 10), FORMULA if n < 10 else LINK] for n in range(30)]
    upload(page, "**bold**.csv", [["id", IMAGE, "label"], *rows])
    press(page, "Use this data")
    main = page.get_by_test_id("stMain")
    expect(live_plot(page, "diagnosis")).to_contain_text("20 rows against 10", timeout=30_000)
    expect(live_plot(page, "diagnosis")).to_contain_text("Remaining error", timeout=90_000)
    settle(page)
    expect(live_plot(page, "feature").locator(".xtitle")).to_have_text(IMAGE)
    expect(main.get_by_role("alert")).to_contain_text(
        f"{quoted([IMAGE])} alone gives the label away"
    )
    expect(page.get_by_test_id("stSidebar")).to_contain_text("**bold**.csv")
    assert main.locator("img[src=x], a[href=b]").count() == 0

    page.get_by_role("tab", name="Where they mix").click()
    expect(main).to_contain_text(f"100% “{LINK}”")
    expect(main).to_contain_text(f"{IMAGE} ≤ ")
    assert main.locator("img[src=x], a[href=b]").count() == 0
    page.get_by_role("tab", name="Class by class").click()
    expect(live_plot(page, "classes").locator(".ytick")).to_have_text([FORMULA, LINK])

    header, first, *_ = downloaded(page, "Download annotated rows")
    assert (header[:4], first[:3]) == (["id", IMAGE, "label", "region"], ["c000", "7", "'=1+1"])

    page.get_by_role("tab", name="Predict another file").click()
    upload(page, "new.csv", [[IMAGE, "id"], [23, "n1"], [3, "n2"]], position=1)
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
    upload(page, "visits.csv", [["patient_id", "dose", "target", "outcome"], *rows])
    expect(page.get_by_role("alert")).to_contain_text("'target', 'outcome'", timeout=30_000)
    page.get_by_role("combobox", name="Label column").click()
    page.get_by_role("option", name="outcome").click()
    expect(page.get_by_test_id("stMain")).to_contain_text("'patient_id' was taken for the group")
    expect(page.get_by_role("button", name="Use this data")).to_be_enabled()
