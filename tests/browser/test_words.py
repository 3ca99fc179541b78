import re

from playwright.sync_api import expect

from benchmarks.browser import live_plot


def test_a_reversed_plane_is_called_reversed_and_the_film_names_the_real_ratio(visit):
    plot = live_plot(visit("/hyperplanes?v=1&data=discs&thin=1.5"), "hyperplanes")
    expect(plot).to_contain_text(re.compile(r"h4 \(\d+ rows in the overlap\) is reversed"))

    # Of 100 rows, 13:1 keeps 8.
    plot.get_by_role("slider").fill("13")
    expect(plot.locator(".live-slider")).to_contain_text("12.5:1")
