from playwright.sync_api import expect

from benchmarks.browser import PROJECTOR, live_plot, settle
from overlapcore.dashboard.core.lessons.library import LESSONS


def test_a_student_follows_a_lesson_from_home_and_plays_the_film(visit):
    page, lesson = visit("/?data=sonar"), LESSONS["drift"]
    page.get_by_role("link", name=lesson.question).click()
    plot = live_plot(page, "hyperplanes")
    plot.wait_for(timeout=90_000)
    settle(page)
    expect(page.get_by_test_id("stSidebar")).to_contain_text(lesson.question)
    box = plot.bounding_box()
    assert box["y"] + box["height"] <= PROJECTOR["height"]

    plot.get_by_role("button", name="Play").click()
    page.wait_for_url("**thin=20**", timeout=90_000)
    expect(plot).to_contain_text("“B” keeps 10 of its 200 training rows")

    expect(page.get_by_text(lesson.answer[:40])).to_be_hidden()
    page.get_by_role("button", name="Answer").click()
    expect(page.get_by_text(lesson.answer[:40])).to_be_in_viewport()


def test_play_moves_the_planes_of_a_real_table_without_redrawing_its_axes(visit):
    page = visit("/hyperplanes?data=ionosphere&thin=1")
    plot = live_plot(page, "hyperplanes")
    expect(plot.locator(".annotation")).to_have_count(3)
    plot.get_by_role("button", name="Play").click()
    expect(plot.locator(".live-moving")).to_have_count(1, timeout=60_000)
    page.wait_for_url("**thin=20**", timeout=90_000)
    expect(plot).to_contain_text("At 21:1 the boundary")
