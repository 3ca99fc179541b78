"""The visitor's data set: which one it is, and the sidebar that chooses it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from overlapcore.dashboard.core.live import channel
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.state import own_data
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.examples import Example, example_of
from overlapcore.dashboard.core.state.link import DATA_BOUND, data_bound, visitor_link
from overlapcore.dashboard.core.state.own_data import CARRIED, PAINTED, UPLOADED, OwnTable
from overlapcore.dashboard.core.state.settings import Choice, Number, Setting, Switch, pick
from overlapcore.dashboard.core.state.store import HOURS_KEPT
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import CLASS_NAMES, GENERATORS
from overlapcore.data.preprocess import encode
from overlapcore.data.source import GeneratorSettings, Source
from overlapcore.errors import InputError
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.io.loading import load_source
from overlapcore.plotting.projection import has_own_units
from overlapcore.plotting.theme import Palette
from overlapcore.text import counted

_OWN_TITLES = {UPLOADED: "Your file", PAINTED: "Your painting", CARRIED: "A lesson's data"}
_EXAMPLE = "example"
"""The option of the sidebar's list that chooses no data."""
THINNING_KEY = "thin"
TABLE = "table"
"""The link's key for the id of an uploaded or painted table, or of a lesson's."""
_CLASS_POSITIONS = ("positive", "scope", "first", "score-x", "score-y")

ROWS_TO_TEACH_WITH = 10
"""A smaller class leaves too little to undersample, cluster or test."""


class MissingData(InputError):
    """The link names an uploaded or painted table that this browser does not have."""


@dataclass(frozen=True)
class _DataChoice(Choice):
    def set(self, value: str) -> None:
        """Takes a data set's name, or an own table's kind and id as ``kind:id``."""
        link, (name, _, id) = visitor_link(), value.partition(":")
        if value != selection():
            link.forget_data_bound()
            link.chosen.pop(TABLE, None)
            # With the brush still on, a real table would hide behind a blank canvas.
            if name not in (*GENERATORS, PAINTED):
                link.chosen.pop(PAINT.key, None)
        if name in GENERATORS:
            link.choose(self.key, name)
        else:
            link.example = {}
            link.chosen |= {self.key: name, TABLE: id} if id else {self.key: name}


@dataclass(frozen=True)
class _DataMenu(_DataChoice):
    """The sidebar's list, in which each of the visitor's tables is an option."""

    @property
    def value(self) -> str:
        return _EXAMPLE if is_example() else selection()

    def set(self, value: str) -> None:
        if value == _EXAMPLE:
            use_example()
        else:
            super().set(value)


class _Ratio(Number):
    def set(self, value: float) -> None:
        """A page that undersamples the minority itself starts from this again."""
        super().set(value)
        visitor_link().chosen.pop(THINNING_KEY, None)


DATA = _DataChoice(
    "data",
    "Data set",
    "Generated 2-D data, or a real table. Upload your own on the Data page.",
    Example.data,
    {name: entry.title for name, entry in GENERATORS.items()}
    | {name: entry.title for name, entry in CATALOGUE.items()}
    | _OWN_TITLES,
)
OVERLAP = Number(
    "overlap",
    "Overlap",
    "0 sets the classes apart; 1 mixes them.",
    default=Example.overlap,
    low=0,
    high=1,
    step=0.01,
)
RATIO = _Ratio(
    "ratio",
    "Imbalance",
    "Majority rows per minority row.",
    default=Example.ratio,
    low=1,
    high=50,
    step=0.5,
    log=True,
    style="{:g}:1",
)
NOISE = Number(
    "noise",
    "Label noise",
    "The share of rows that lie among another class.",
    default=Example.noise,
    low=0,
    high=0.4,
    step=0.005,
    style="{:.1%}",
)
ROWS = Number(
    "rows",
    "Rows",
    "How many rows to draw, in all classes together.",
    default=Example.rows,
    low=20,
    high=50_000,
    step=20,
)
_EXAMPLE_SETTINGS: tuple[Setting[Any], ...] = (DATA, OVERLAP, RATIO, NOISE, ROWS)
SEED = Number(
    "seed",
    "Seed",
    "Fixes every random choice, so a result can recur.",
    default=0,
    low=0,
    high=99_999,
    step=1,
)

BAYES = Switch("bayes", "Bayes boundary", "The best rule there is, from the true densities.", False)
PAINT = Switch("paint", "Paint", "Add and erase rows by hand, by mouse or by touch.", False)

_load = cached(load_source)
encoded = cached(encode)


def open_example() -> None:
    """Start a run on the page's own example, unless some data is chosen."""
    link = visitor_link()
    example = example_of(link.page)
    texts = {each.key: each.format(getattr(example, each.key)) for each in _EXAMPLE_SETTINGS}
    offered = {key: link.offered[key] for key in texts if key in link.offered}
    # A link to an earlier example still opens on that data.
    if texts.keys().isdisjoint(link.chosen) and not offered.items() <= texts.items():
        link.chosen |= offered
    link.example = texts if texts.keys().isdisjoint(link.chosen) else {}


def use_example() -> None:
    """Give up the chosen data, so that every page opens on its own example again."""
    link = visitor_link()
    DATA.set(example_of(link.page).data)
    for key in (*(setting.key for setting in _EXAMPLE_SETTINGS), THINNING_KEY):
        link.chosen.pop(key, None)
    open_example()


def is_example() -> bool:
    return bool(visitor_link().example)


def data_sliders() -> tuple[Number, ...]:
    """The settings of generated data that can be dragged on this page."""
    if DATA.value not in GENERATORS:
        return ()
    return (OVERLAP, NOISE) if _page_undersamples() else (OVERLAP, RATIO, NOISE)


def _page_undersamples() -> bool:
    return example_of(visitor_link().page).thins


def dataset(*, even_unfinished: bool = False) -> Dataset:
    """The data that every page works on. Only an unfinished painting has under two classes."""
    name = DATA.value
    if name in GENERATORS:
        return _load(Source("generated", name, _generator_settings()))
    if name in CATALOGUE:
        return _load(Source("catalogue", name))
    if (table := own_table()) is None:
        raise MissingData(why_missing())
    if len(table.data.classes) < 2 and not even_unfinished:
        raise InputError("Paint at least two classes on the Overlap page, or choose other data.")
    return table.data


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
    return _against_rest(data, data.classes[int(positive.select(width=220))])


def has_more_features(data: Dataset) -> bool:
    """Whether a picture leaves features out, and so needs the controls that choose two."""
    return not has_own_units(data) and len(encoded(data).names) > 2


def palette() -> Palette:
    """The colours of the selected data's classes, whatever a page merges or leaves out."""
    data = dataset(even_unfinished=True)
    return Palette(CLASS_NAMES if has_own_units(data) else data.classes)


def own_table() -> OwnTable | None:
    """The selected table, if it is uploaded or painted, and is here."""
    kind, _, id = selection().partition(":")
    return own_data.find(kind, id) if kind in _OWN_TITLES else None


def is_missing() -> bool:
    return DATA.value in _OWN_TITLES and own_table() is None


def why_missing() -> str:
    if DATA.value == CARRIED:
        return "This page's data came with a lesson that is not here. Open the lesson on Home."
    if DATA.value == PAINTED:
        return (
            "This page's painting is not here. A painting stays in the browser that made it, and a "
            "link cannot carry it. Upload its CSV file, or choose other data in the sidebar."
        )
    return (
        "This page's file is not here. A link cannot carry a file, and the server keeps one only "
        f"for the browser that sent it, until it is forgotten, lies unused for {HOURS_KEPT} hours, "
        "or the server restarts or needs the room. Upload it again: this browser remembers how "
        "it had the file read."
    )


def use_own(table: OwnTable, before: Dataset | None) -> None:
    """Switch to an own table. If it is a changed `before`, the choices made on that one carry."""
    link = visitor_link()
    choices = data_bound(link.chosen)
    DATA.set(f"{table.kind}:{table.id}")
    if before is not None:
        link.forget_data_bound()
        link.chosen |= _carried(choices, before, table.data)


def keep_own_selected(earlier: dict[str, str]) -> None:
    """After Back to an address that never chose its data, stay on the `earlier` own table."""
    link = visitor_link()
    kind, id = earlier.get(DATA.key, ""), earlier.get(TABLE, "")
    if DATA.key not in link.chosen and kind in _OWN_TITLES and own_data.find(kind, id):
        DATA.set(f"{kind}:{id}")
        link.chosen |= data_bound(earlier)


def is_as_it_was(choices: Mapping[str, str], fingerprint: str) -> bool:
    """Whether the data that these choices select is here, and has not been painted on since."""
    if (kind := choices.get(DATA.key, "")) not in _OWN_TITLES:
        return True
    table = own_data.find(kind, choices.get(TABLE, ""))
    return table is not None and table.data.fingerprint == fingerprint


def title() -> str:
    """What the selected data is called."""
    if DATA.value in GENERATORS:
        return f"{DATA.options[DATA.value]} (generated)"
    if table := own_table():
        return table.title
    name = DATA.options[DATA.value]
    return f"{name} (not here)" if is_missing() else name


def sidebar(*, with_data: bool) -> None:
    if with_data:
        _data_controls()
    with st.container(horizontal=True, key="rows-and-seed"):
        if with_data and DATA.value in GENERATORS:
            ROWS.box()
        SEED.box()
    if own_data.has_any():
        with st.popover("Forget my data"):
            st.markdown(
                "Remove your files, paintings and results from the server and this browser?"
            )
            st.button("Yes, forget them", type="primary", on_click=_forget)


def _data_controls() -> None:
    own = {f"{table.kind}:{table.id}": table.title for table in own_data.tables()}
    if is_missing():
        own[selection()] = title()
    built_in = {name: shown for name, shown in DATA.options.items() if name not in _OWN_TITLES}
    example = {_EXAMPLE: f"Example: {DATA.options[example_of(visitor_link().page).data]}"}
    _DataMenu(DATA.key, DATA.label, DATA.help, DATA.default, own | example | built_in).select()
    name = DATA.value
    if name in GENERATORS:
        channel.sliders(*data_sliders())
    elif name in CATALOGUE:
        rows, features = CATALOGUE[name].shape
        st.markdown(f"{md(CATALOGUE[name].description)} {rows:,} rows, {features} features.")
    elif table := own_table():
        st.markdown(f"{md(table.title)}: {counted(len(table.data.y), 'row')}.")
        kept = f"The server keeps it in memory for {HOURS_KEPT} hours after its last use."
        if table.kind != CARRIED:
            st.caption(f"Only this browser can open it. {kept if table.kind == UPLOADED else ''}")


def _forget() -> None:
    own_data.forget()
    st.toast("Your data has been forgotten.")


def selection() -> str:
    """The selected data's name, or an own table's ``kind:id``."""
    name = DATA.value
    return f"{name}:{visitor_link().chosen.get(TABLE, '')}" if name in _OWN_TITLES else name


def _carried(choices: dict[str, str], before: Dataset, after: Dataset) -> dict[str, str]:
    """Choices that name a class or a column by position, moved to where it now is."""
    same_columns, carried = before.X.dtypes.equals(after.X.dtypes), {}
    for key, text in choices.items():
        name, _, position = key.removeprefix(DATA_BOUND).partition(".")
        new: str | None = text
        if position:  # One class's own value, such as data.nu.1.
            moved = _moved(position, before.classes, after.classes)
            key, new = f"{DATA_BOUND}{name}.{moved}", moved and text
        elif name == "positive" and before.positive != after.positive:
            new = None
        elif name in _CLASS_POSITIONS:
            new = _moved(text, before.classes, after.classes)
        elif name == "feature":
            new = _moved(text, list(before.X), list(after.X))
        elif name in ("x", "y") and not has_own_units(after):
            new = _moved(text, encoded(before).names, encoded(after).names)
        elif name == "view" and not same_columns:
            new = None
        if new is not None:
            carried[key] = new
    return carried


def _moved(text: str, before: Sequence[str], after: Sequence[str]) -> str | None:
    if not text.isdecimal():
        return text
    name = before[int(text)] if int(text) < len(before) else None
    return str(after.index(name)) if name in after else None


@cached
def _against_rest(data: Dataset, positive: str) -> Dataset:
    return data.one_against_rest(positive)


def _generator_settings() -> GeneratorSettings:
    ratio = 1 if _page_undersamples() else RATIO.value
    return GeneratorSettings(OVERLAP.value, ratio, int(ROWS.value), NOISE.value, int(SEED.value))
