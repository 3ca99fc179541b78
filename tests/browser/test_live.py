"""Every teaching page follows a drag, and fits a projector and a phone."""

import io
import json

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosedOK
from websockets.sync.client import connect

from benchmarks.browser import PHONE, settle
from tests.browser.test_playground import spot

PAGES = ["", "overlap", "schemes", "hyperplanes", "ensemble"]
WATCH_A_POINT = """() => {
  const { drawImage } = CanvasRenderingContext2D.prototype;
  window.marks = [];
  CanvasRenderingContext2D.prototype.drawImage = function (image, x, y, ...size) {
    marks.push([x, y, this.globalAlpha]);
    drawImage.call(this, image, x, y, ...size);
  };
}"""


def pixels(locator):
    return np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("RGB"), dtype=int)


@pytest.mark.parametrize("path", PAGES)
def test_the_picture_follows_the_hand_and_plotly_takes_over_unchanged(visit, path):
    page = visit(f"/{path}")
    stage, caption = page.locator(".live-stage").first, page.locator(".live-caption").first
    overlap = page.get_by_role("slider", name="Overlap" if path else "they overlap").first
    for part in (stage, caption, *page.get_by_role("slider").all()):
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.get_by_test_id("stMain")).to_contain_text("Example: ")
    before, words, place = pixels(stage), caption.inner_text(), stage.bounding_box()

    page.mouse.move(*spot(overlap, 0.5))
    page.mouse.down()
    page.mouse.move(*spot(overlap, 0.2), steps=5)
    settle(page)
    expect(stage.locator(".live-canvas")).to_be_visible()
    during, said = pixels(stage), caption.inner_text()
    assert stage.bounding_box() == pytest.approx(place, abs=2)
    page.mouse.up()
    settle(page)
    expect(stage.locator(".live-canvas")).to_be_hidden()
    after = pixels(stage)

    def unlike(first, second):
        """Pixels with no match within one pixel, since Plotly may round a panel's place anew."""
        shifted = (np.roll(second, (x, y), axis=(0, 1)) for x in (-1, 0, 1) for y in (-1, 0, 1))
        return np.all([np.abs(first - each).max(axis=2) > 90 for each in shifted], axis=0).sum()

    assert words != said == caption.inner_text()
    assert unlike(during, after) < unlike(before, after) / 10
    page.get_by_role("button", name="Use the example", exact=True).click()
    expect(caption).to_have_text(words, timeout=60_000)


def test_rows_glide_and_fade(visit):
    page = visit("/overlap?rows=20&ratio=1")
    page.evaluate(WATCH_A_POINT)
    page.get_by_role("slider", name="Overlap", exact=True).press("End")
    settle(page)
    # Each of the 20 rows is drawn at places on its way.
    assert len({(x, y) for x, y, _ in page.evaluate("marks")}) >= 40
    page.get_by_role("slider", name="Imbalance").press("End")
    settle(page)
    assert any(0 < opacity < 1 for *_, opacity in page.evaluate("marks"))


@pytest.mark.parametrize("path", PAGES)
def test_a_phone_has_the_sliders_under_the_picture_and_a_swipe_scrolls(visit, path):
    page = visit(f"/{path}", viewport=PHONE, has_touch=True, is_mobile=True)
    plot, main = page.locator(".live-plot").first, page.get_by_test_id("stMain")
    assert main.evaluate("main => main.scrollWidth") <= PHONE["width"]
    expect(plot.get_by_role("slider").first).to_be_in_viewport(ratio=1)
    plot.locator(".live-stage").evaluate("stage => stage.scrollIntoView()")
    main.evaluate("main => main.scrollBy(0, -50)")
    for part in (plot.locator(".live-stage"), *plot.get_by_role("slider").all()):
        expect(part).to_be_in_viewport(ratio=1)

    top, (x, y) = (
        main.evaluate("main => main.scrollTop"),
        spot(plot.locator(".nsewdrag").first, 0.5),
    )
    touch = page.context.new_cdp_session(page)
    for kind, down in (("touchStart", 0), *(("touchMove", 15 * step) for step in range(1, 6))):
        touch.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - down}]}
        )
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function(f"document.querySelector('[data-testid=stMain]').scrollTop > {top}")


def test_what_has_yet_to_follow_a_drag_is_dimmed_and_a_link_waits_for_it(visit):
    page = visit("/ensemble?ensemble-tab=scores&rows=200")
    cost, scores = page.get_by_role("slider", name="C", exact=True), page.locator(".st-key-beside")
    page.mouse.move(*spot(cost, 0.6))
    page.mouse.down()
    expect(scores).to_have_css("opacity", "0.4")
    page.mouse.up()
    expect(scores).to_have_css("opacity", "1", timeout=60_000)
    cost.press("End")
    page.get_by_role("link", name="Cross-validate").click()
    page.wait_for_url("**/compare?*C=1000*")


def test_the_socket_answers_nobody_without_a_page_s_token(server):
    with connect(f"{server.url.replace('http', 'ws')}/live-plot/socket", proxy=None) as socket:
        socket.send(json.dumps({"token": "mine", "id": 1, "key": "nu", "text": "0.2"}))
        with pytest.raises(ConnectionClosedOK):
            socket.recv(timeout=60)
