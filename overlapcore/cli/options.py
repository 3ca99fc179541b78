"""The options that several commands share. Like `commands`, this loads no library but Click."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from overlapcore import defaults
from overlapcore.errors import look_up
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.metrics import METRICS

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
OWN_OPTIONS = ("label", "positive", "group", "time", "ignore", "sheet", "encoding")

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def option(names: str, help: str, metavar: str | None = None, **settings: Any) -> click.Option:
    """`names` is the flag and, if it differs, the name of the argument that gets its value."""
    if settings.get("multiple"):
        help += " May be repeated."
    return click.Option(names.split(), help=help, metavar=metavar, **settings)


def switch(names: str, help: str) -> click.Option:
    return option(names, help, is_flag=True)


def comma_separated(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def keys_option(name: str, table: Mapping[str, object], default: str) -> click.Option:
    """An option that lists some of a table's keys."""

    def check(context: click.Context, parameter: click.Parameter, keys: list[str]) -> list[str]:
        for key in keys:
            look_up(table, key, name)
        return keys

    help = f"Any of {', '.join(table)}."
    return option(f"--{name}s", help, "A,B", type=comma_separated, default=default, callback=check)


def metric_name(text: str) -> str:
    _ = METRICS[text]  # Raises if it is unknown.
    return text


def _rows_or_share(text: str) -> float:
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither a count, like 200, nor like 10%.") from None
    if text.endswith("%") and not 0 < number < 100:
        raise click.BadParameter(f"a share must be above 0% and below 100%, not {text}.")
    return number / 100 if text.endswith("%") else number


FORMAT = {
    "sheet": ("The workbook's sheet.", "NAME", str),
    "encoding": ("The text's encoding, such as gb18030 or cp1252.", "NAME", str),
    "delimiter": (
        "What separates cells: a character, 'tab' or 'space'.",
        "CHARACTER",
        lambda text: _DELIMITER_NAMES.get(text, text),
    ),
    "decimal": ("The decimal mark.", None, click.Choice([".", ","])),
    "header": (
        "The line that holds the column names, from 1; 0 if there is none.",
        "LINE",
        click.IntRange(min=0),
    ),
}
"""How a file is laid out, as opposed to what its columns mean: each help, metavar and type."""

READING = [
    option("--label", "The column that holds the class.", "COLUMN"),
    option("--positive", "The class of interest; by default the rarest.", "CLASS"),
    option("--numeric", "Read this column as numbers.", "COLUMN", multiple=True),
    option("--category", "Read this column as categories.", "COLUMN", multiple=True),
    option("--ignore", "Do not use this column.", "COLUMN", multiple=True),
    option("--group", "Rows with one value here share a fold.", "COLUMN"),
    option("--time", "Train on earlier rows, and test on later ones.", "COLUMN"),
    option(
        "--merge",
        "Rename a class; classes of one name become one.",
        "CLASS NAME",
        nargs=2,
        multiple=True,
    ),
    option("--leave-out", "Do not use this class's rows.", "CLASS", multiple=True),
    *(option(f"--{name}", text, shown, type=kind) for name, (text, shown, kind) in FORMAT.items()),
    switch("--download", "Download a catalogue set that is not bundled."),
]
"""An option for each field of `ReadOptions`, and ``--download``."""

FITTING = [
    option("--cost", "What a miss costs, in false alarms. Sets the threshold.", type=float),
    option(
        "--budget",
        "Rows that can be reviewed, such as 200 or 10%. The likeliest are flagged.",
        "ROWS",
        type=_rows_or_share,
    ),
    option("--seed", "Fixes every random choice.", default=defaults.SEED),
    option("--against-rest", "Set this class against all the others.", "CLASS"),
    option("--sample", "Use a stratified sample.", "ROWS"),
]
MODELS = [
    switch("--weighted", "The schemes wrap a class-weighted learner."),
    option(
        "--tune-metric",
        "What a search on inner folds aims at.",
        type=click.Choice(list(METRICS)),
        default=defaults.METRIC,
    ),
    option("--nu", "The SVDDs' ν: one, or CLASS=0.1,CLASS=0.2.", "NU", default=str(defaults.NU)),
    option(
        "--width",
        "The SVDDs' kernel width, or auto: one, or by class.",
        "WIDTH",
        default=str(defaults.WIDTH),
    ),
    switch("--exact", "Never approximate an SVDD, an RBF SVM or SCE-SVM."),
    option("--C C", "Every SVM's C.", "C", default=str(defaults.C)),
    option("--gamma", "Every RBF SVM's γ: a number, or scale.", default=defaults.GAMMA),
    switch("--tune-svm", "Choose C and γ of SCE-SVM and rbf-svm on inner folds."),
    switch("--one-against-all", "Give each learner one model a class."),
    option(
        "--voting",
        "SCE-SVM's: soft, hard, or paper (hard classes, soft scores).",
        default=defaults.VOTING,
    ),
    switch(
        "--keep-giveaways",
        "Use columns that give the label away, if they are known when predicting.",
    ),
]
SPLITTING = [
    option("--repeats", "Times to undersample and draw new folds.", default=defaults.REPEATS),
    switch("--plain-folds", "Ignore duplicates, groups and time, as the papers do. Rows may leak."),
]
REPORT = [
    option(
        "--report",
        "Write one web page for a colleague. It holds no rows of the table.",
        "FILE.html",
        type=OUTPUT,
    ),
    switch("--report-rows", "Let the report show rows and cells."),
]
WORKERS = [
    option("--workers", "Processes. [default: one a core]", type=click.IntRange(min=1)),
    option("--scheduler", "Run on the Dask scheduler at this address.", "ADDRESS"),
]
LEARNER = option(
    "--learner",
    f"For a method that has no learner of its own. [default: {defaults.LEARNER}]",
    type=click.Choice(list(LEARNERS)),
)
METRIC = option(
    "--metric",
    f"What to judge by: {', '.join(METRICS)}, or any scikit-learn scorer, such as neg_log_loss. "
    f"[default: {defaults.METRIC}; cost with --cost; recall with --budget]",
    "NAME",
    type=metric_name,
)
