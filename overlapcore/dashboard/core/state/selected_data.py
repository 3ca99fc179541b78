"""The visitor's data set: which one it is, and the settings that choose it."""

from collections.abc import Mapping, Sequence

from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.examples import Example, example_of
from overlapcore.dashboard.core.state.link import DATA_BOUND, Changes, Link
from overlapcore.dashboard.core.state.model_settings import SWITCHES
from overlapcore.dashboard.core.state.own_data import CARRIED, PAINTED, UPLOADED, OwnTable, Visitor
from overlapcore.dashboard.core.state.settings import Choice, Number, Switch, pick
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.core.state.store import HOURS_KEPT
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import CLASS_NAMES, GENERATORS
from overlapcore.data.preprocess import encode
from overlapcore.data.source import GeneratorSettings, Source
from overlapcore.diagnosis.giveaways import KeyColumns, find_key_columns, without_columns
from overlapcore.errors import InputError
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.io.loading import load_source
from overlapcore.plotting.projection import has_own_units
from overlapcore.plotting.theme import Palette

OWN_TITLES = {UPLOADED: "Your file", PAINTED: "Your painting", CARRIED: "A lesson's data"}
THINNING_KEY = "thin"
TABLE = "table"
"""The link's key for the id of an uploaded or painted table, or of a lesson's."""
_CLASS_POSITIONS = ("positive", "scope", "first", "score-x", "score-y")

ROWS_TO_TEACH_WITH = 10
"""A smaller class leaves too little to undersample, cluster or test."""

_key_columns = cached(find_key_columns)
_without_columns = cached(without_columns)


class MissingData(InputError):
    """The link names an uploaded or painted table that this browser does not have."""


class _DataChoice(Choice):
    def changes(self, link: Link, value: str) -> Changes:
        """Takes a data set's name, or an own table's kind and id as ``kind:id``."""
        name, _, id = value.partition(":")
        changes: Changes = {self.key: name, TABLE: id or None}
        if value != selection(link):
            changes |= dict.fromkeys(link.data_bound)
            # With the brush still on, a real table would hide behind a blank canvas.
            if name not in (*GENERATORS, PAINTED):
                changes[PAINT.key] = None
        return {**link.example, **changes} if name in GENERATORS else changes


DATA = _DataChoice(
    "data",
    "Data set",
    "Generated 2-D data, or a real table. Upload your own on the Data page.",
    Example.data,
    {name: entry.title for name, entry in GENERATORS.items()}
    | {name: entry.title for name, entry in CATALOGUE.items()}
    | OWN_TITLES,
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
RATIO = Number(
    "ratio",
    "Imbalance",
    "Majority rows per minority row.",
    default=Example.ratio,
    low=1,
    high=50,
    step=0.5,
    log=True,
    style="{:g}:1",
    resets=(THINNING_KEY,),  # A page that undersamples the minority starts from this again.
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
    folded=True,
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


def back_to_example(link: Link) -> Changes:
    """Give up the chosen data, so that every page opens on its own example again."""
    example = example_of(link.page)
    return DATA.changes(link, example.data) | dict.fromkeys([*example.texts, THINNING_KEY])


def data_sliders(state: Snapshot) -> tuple[Number, ...]:
    """The settings of generated data that the sidebar has sliders for on this page."""
    if state[DATA] not in GENERATORS:
        return ()
    page = state.link.page
    # Home has its own beside the picture. Compare has its own ratios, and a map of every overlap.
    if page == "" or (page == "compare" and state.link.chosen.get("compare-tab") == "winners"):
        return (NOISE,)
    has_own_ratio = page == "compare" or example_of(page).thins
    return (OVERLAP, NOISE) if has_own_ratio else (OVERLAP, RATIO, NOISE)


def dataset(state: Snapshot, *, even_unfinished: bool = False) -> Dataset:
    """The data that the teaching pages draw and fit: without any rows that oversampling made."""
    data = dataset_as_read(state, even_unfinished=even_unfinished)
    is_a_file = state[DATA] in (UPLOADED, CARRIED)
    return data.checked if is_a_file and data.grouped.made is not None else data


def dataset_as_read(state: Snapshot, *, even_unfinished: bool = False) -> Dataset:
    """For the engine, which checks it. Only an unfinished painting has under two classes."""
    name = state[DATA]
    if name in GENERATORS:
        return _load(Source("generated", name, _generator_settings(state)))
    if name in CATALOGUE:
        return _load(Source("catalogue", name))
    if (table := state.table) is None:
        raise MissingData(why_missing(state))
    if len(table.data.classes) < 2 and not even_unfinished:
        raise InputError("Paint at least two classes on the Overlap page, or choose other data.")
    return table.data


def positive_choice(data: Dataset, fewest_rows: int = 1) -> Choice:
    """Which class stands against the rest. That starts on the data's positive class or, if it has
    under `fewest_rows`, on the rarest class that has enough.
    """
    enough = [name for name in data.classes if data.counts[name] >= fewest_rows]
    default = data.positive
    if enough and default not in enough:
        default = min(enough, key=data.counts.__getitem__)
    help = "This method takes two classes. All the other classes count as one."
    position = data.classes.index(default)
    return pick("positive", "Class against the rest", help, data.classes, position)


def two_class_dataset(state: Snapshot, fewest_rows: int = 1) -> Dataset:
    """The data as two classes: see `positive_choice`."""
    data = dataset(state)
    if len(data.classes) == 2:
        return data
    return _against_rest(data, data.classes[int(state[positive_choice(data, fewest_rows)])])


def giveaways(table: Dataset, against_rest: str | None) -> KeyColumns | None:
    key = _key_columns(table, against_rest)
    return key if key and key.give_label_away else None


def without_giveaways(data: Dataset, key: KeyColumns | None, *, keep: bool) -> Dataset:
    return _without_columns(data, key.names) if key and key.is_left_out(keep=keep) else data


def with_usable_columns(state: Snapshot, data: Dataset, against_rest: str | None) -> Dataset:
    """Some form of the selected data, with the columns that a plan will use."""
    key = giveaways(dataset_as_read(state), against_rest)
    return without_giveaways(data, key, keep=state[SWITCHES["keep_giveaways"]])


def has_more_features(data: Dataset) -> bool:
    """Whether a picture leaves features out, and so needs the controls that choose two."""
    return not has_own_units(data) and len(encoded(data).names) > 2


def palette(state: Snapshot) -> Palette:
    """The colours of the selected data's classes, whatever a page merges or leaves out."""
    data = dataset_as_read(state, even_unfinished=True)
    return Palette(CLASS_NAMES if has_own_units(data) else data.classes)


def table_in(link: Link, visitor: Visitor) -> OwnTable | None:
    """The table that a link selects, if it is uploaded or painted, and is here."""
    kind, _, id = selection(link).partition(":")
    return visitor.find(kind, id) if kind in OWN_TITLES else None


def is_missing(state: Snapshot) -> bool:
    return state[DATA] in OWN_TITLES and state.table is None


def why_missing(state: Snapshot) -> str:
    if state[DATA] == CARRIED:
        return "This page's data came with a lesson that is not here. Open the lesson on Home."
    if state[DATA] == PAINTED:
        return (
            "This page's painting is not here. A painting stays in the browser that made it, and a "
            "link cannot carry it. Upload its CSV file, or choose other data in the sidebar."
        )
    return (
        "This page's file is not here, so upload it again. A link cannot carry a file. The server "
        f"keeps one only for the browser that sent it, and at most {HOURS_KEPT} hours unused."
    )


def use_own(link: Link, table: OwnTable, before: Dataset | None) -> Link:
    """Switch to an own table. If it is a changed `before`, the choices made on that one carry."""
    changes = DATA.changes(link, f"{table.kind}:{table.id}")
    if before is not None:
        changes |= {
            **dict.fromkeys(link.data_bound),
            **_carried(link.data_bound, before, table.data),
        }
    return link.changed(changes)


def keep_own_selected(link: Link, earlier: Link, visitor: Visitor) -> Link:
    """After Back to an address that never chose its data, stay on the `earlier` own table."""
    if DATA.key in link.chosen or not table_in(earlier, visitor):
        return link
    return link.changed({**DATA.changes(link, selection(earlier)), **earlier.data_bound})


def is_as_it_was(choices: Mapping[str, str], visitor: Visitor, fingerprint: str) -> bool:
    """Whether the data that these choices select is here, and has not been painted on since."""
    if choices.get(DATA.key) not in OWN_TITLES:
        return True
    table = table_in(Link(chosen=choices), visitor)
    return table is not None and table.data.fingerprint == fingerprint


def title(state: Snapshot) -> str:
    """What the selected data is called."""
    if state[DATA] in GENERATORS:
        return f"{DATA.options[state[DATA]]} (generated)"
    if table := state.table:
        return table.title
    name = DATA.options[state[DATA]]
    return f"{name} (not here)" if is_missing(state) else name


def selection(link: Link) -> str:
    """The selected data's name, or an own table's ``kind:id``."""
    name = DATA.value_in(link)
    return f"{name}:{link.chosen.get(TABLE, '')}" if name in OWN_TITLES else name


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


def _generator_settings(state: Snapshot) -> GeneratorSettings:
    ratio = 1 if example_of(state.link.page).thins else state[RATIO]
    return GeneratorSettings(
        state[OVERLAP], ratio, int(state[ROWS]), state[NOISE], int(state[SEED])
    )
