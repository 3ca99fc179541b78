"""The visitor's data set: which one it is, and the sidebar that chooses it."""

from dataclasses import dataclass, replace

import streamlit as st

from overlapcore.dashboard.core.cache import cached
from overlapcore.dashboard.core.link import visitor_link
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.settings import Choice, Number, Switch, pick
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import CLASS_NAMES, GENERATORS
from overlapcore.data.preprocess import encode
from overlapcore.data.source import GeneratorSettings, Source
from overlapcore.errors import InputError
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.io.loading import load_source
from overlapcore.plotting.projection import has_own_units
from overlapcore.plotting.theme import Palette

UPLOADED = "uploaded"
PAINTED = "painted"
_OWN_TITLES = {UPLOADED: "Your file", PAINTED: "Your painting"}

ROWS_TO_TEACH_WITH = 10
"""A smaller class leaves too little to thin, cluster or test."""


@dataclass(frozen=True)
class _DataChoice(Choice):
    def set(self, value: str) -> None:
        if value != self.value:
            visitor_link().forget_data_bound()
            # With the brush still on, a real table would hide behind a blank canvas.
            if value not in (*GENERATORS, PAINTED):
                visitor_link().chosen.pop(PAINT.key, None)
        super().set(value)


DATA = _DataChoice(
    "data",
    "Data set",
    "Generated 2-D data, or a real table. Upload your own on the Data page.",
    "gaussians",
    {name: entry.title for name, entry in GENERATORS.items()}
    | {name: entry.title for name, entry in CATALOGUE.items()}
    | _OWN_TITLES,
)
OVERLAP = Number("overlap", "Overlap", "0 sets the classes apart; 1 mixes them.", 0.5, 0, 1, 0.05)
RATIO = Number("ratio", "Imbalance", "Majority rows per minority row.", 3, 1, 50, 0.5)
NOISE = Number(
    "noise", "Label noise", "The share of rows that lie among another class.", 0, 0, 0.4, 0.01
)
ROWS = Number(
    "rows", "Rows", "How many rows to draw, in all classes together.", 400, 20, 50_000, 20
)
SEED = Number("seed", "Seed", "Fixes every random choice, so a result can recur.", 0, 0, 99_999, 1)

BAYES = Switch("bayes", "Bayes boundary", "The best rule there is, from the true densities.", False)
PAINT = Switch("paint", "Paint", "Add and erase rows by hand, by mouse or by touch.", False)

_load = cached(load_source)
encoded = cached(encode)


def dataset(*, even_unfinished: bool = False) -> Dataset:
    """The data that every page works on. Only an unfinished painting has under two classes."""
    name = DATA.value
    if name in GENERATORS:
        return _load(Source("generated", name, _generator_settings()))
    if name in CATALOGUE:
        return _load(Source("catalogue", name))
    own = _own_data()[name]
    if len(own.classes) < 2 and not even_unfinished:
        raise InputError("Paint at least two classes on the Overlap page, or choose other data.")
    return own


def two_class_dataset(fewest_rows: int = 1) -> Dataset:
    """The data as two classes. With more, this draws the control that asks which is positive.

    That starts on the data's positive class or, if it has under `fewest_rows`, on the rarest
    class that has enough.
    """
    data = dataset()
    if len(data.classes) == 2:
        return data
    enough = [name for name in data.classes if data.counts[name] >= fewest_rows]
    default = data.positive
    if enough and default not in enough:
        default = min(enough, key=data.counts.__getitem__)
    positive = pick(
        "positive",
        "Class against the rest",
        "This method takes two classes. All the other classes count as one.",
        data.classes,
        data.classes.index(default),
    )
    return _against_rest(data, data.classes[int(positive.select(width=180))])


def has_more_features(data: Dataset) -> bool:
    """Whether a picture leaves features out, and so needs the controls that choose two."""
    return len(encoded(data).names) > 2


def palette() -> Palette:
    """The colours of the selected data's classes, whatever a page merges or leaves out."""
    data = dataset(even_unfinished=True)
    return Palette(CLASS_NAMES if has_own_units(data) else data.classes)


def use_own(kind: str, own: Dataset) -> None:
    """Switch to an uploaded or painted data set. It stays in this visitor's session."""
    before = _own_data().get(kind)
    if before is None or (before.classes, list(before.X)) != (own.classes, list(own.X)):
        visitor_link().forget_data_bound()
    _own_data()[kind] = own
    DATA.set(kind)


def drop_absent_data() -> str | None:
    """If the link names another browser's own data, go back to the default and say so."""
    name = DATA.value
    if name not in _OWN_TITLES or name in _own_data():
        return None
    DATA.set(DATA.default)
    return f"This link was made on {name} data, which a link cannot carry. Showing example data."


def sidebar() -> None:
    own = _own_data()
    built_in = {name: title for name, title in DATA.options.items() if name not in _OWN_TITLES}
    name = replace(DATA, options={kind: _OWN_TITLES[kind] for kind in own} | built_in).select()
    if name in GENERATORS:
        OVERLAP.slider()
        RATIO.slider(format="%g:1")
        NOISE.slider(format="percent")
        ROWS.box()
    elif name in CATALOGUE:
        rows, features = CATALOGUE[name].shape
        st.markdown(f"{md(CATALOGUE[name].description)} {rows:,} rows, {features} features.")
    else:
        st.markdown(f"{md(own[name].name)}: {len(own[name].y):,} rows.")
        st.info(f"A link can't carry {name} data, and reloading the page forgets it.")
    SEED.box()


@cached
def _against_rest(data: Dataset, positive: str) -> Dataset:
    return data.one_against_rest(positive)


def _own_data() -> dict[str, Dataset]:
    return st.session_state.setdefault("own-data", {})


def _generator_settings() -> GeneratorSettings:
    return GeneratorSettings(
        OVERLAP.value, RATIO.value, int(ROWS.value), NOISE.value, int(SEED.value)
    )
