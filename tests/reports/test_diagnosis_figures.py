import pandas as pd
import plotly.graph_objects as go

from overlapcore.plotting.theme import Palette
from overlapcore.reports.diagnosis_figures import class_sizes, distribution, row_types, short_names

Y = pd.Series(["<b>a", "<b>a", "<b>a", "<b>a", "z", "z"])
PALETTE = Palette(("<b>a", "z"))


def test_each_class_has_its_count_and_its_row_types():
    classes = pd.DataFrame(
        {"rows": [4, 2], "safe": [0.75, 0], "borderline": [0.25, 0], "rare": 0, "outlier": [0, 1]},
        index=PALETTE.classes,
    )
    figure = go.Figure(row_types(classes, sampled=True))
    assert [trace.x for trace in figure.data] == [(0.75, 0), (0.25, 0), (0, 0), (0, 1)]
    assert figure.layout.yaxis.ticktext == ("&lt;b&gt;a", "z")
    assert "sample" in figure.layout.xaxis.title.text
    assert go.Figure(class_sizes(classes.rows.to_dict(), PALETTE)).data[0].x == (4, 2)


def test_long_names_show_where_they_differ():
    names = [f"Customers of the {side} region, by post" for side in ("north", "south")]
    assert short_names([*names, "other"], 14) == ["…the north re…", "…the south re…", "other"]
    alike = [f"{'a' * 20}{x}{'b' * 20}{y}{'c' * 20}" for x in "12" for y in "12"]
    assert len(set(short_names(alike, 14))) == 4


def test_whole_numbers_get_a_step_each_as_shares_of_the_class():
    first, second = go.Figure(distribution(pd.Series([1, 1, 2, None, 2, 2]), Y, PALETTE)).data
    assert first.x == (0.5, 0.5, 1.5, 1.5, 2.5, 2.5)
    assert (first.y, second.y) == ((0, 0.5, 0.5, 0.25, 0.25, 0), (0, 0, 0, 1, 1, 0))


def test_categories_get_a_bar_each():
    figure = go.Figure(distribution(pd.Series(list("uvvvvu"), name="x"), Y, PALETTE))
    assert figure.layout.xaxis.ticktext == ("v", "u")
    assert [trace.y for trace in figure.data] == [(0.75, 0.25), (0.5, 0.5)]
