from playwright.sync_api import expect

from benchmarks.browser import live_plot


def test_a_reversed_plane_is_pointed_out_and_the_film_names_the_real_ratio(visit):
    plot = live_plot(visit("/hyperplanes?v=1&data=discs&thin=1.5&rows=200&width=1"), "hyperplanes")
    expect(plot).to_contain_text("h4: facing the other way from h1")

    # Of 100 rows, 13:1 keeps 8.
    plot = live_plot(visit("/hyperplanes?rows=200&thin=13"), "hyperplanes")
    expect(plot.get_by_role("slider", name="Imbalance")).to_have_attribute(
        "aria-valuetext", "12.5:1"
    )
