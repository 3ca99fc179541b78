"""Each command's arguments, options and help. Its module, and the libraries, load when it runs."""

from pathlib import Path

import click

from overlapcore import __version__, defaults
from overlapcore.cli.dispatch import Command
from overlapcore.cli.options import (
    FITTING,
    FOLDER,
    FORMAT,
    INPUT,
    LEARNER,
    METRIC,
    MODELS,
    OUTPUT,
    OWN_OPTIONS,
    READING,
    REPORT,
    SPLITTING,
    WORKERS,
    comma_separated,
    keys_option,
    metric_name,
    option,
    switch,
)
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS, PREDICTING_METHODS
from overlapcore.papers.experiments import EXPERIMENTS

CHECKPOINTS = Path("overlapcore-results", "checkpoints")


def _number_or_auto(text: str) -> float | str:
    """The estimator checks the number's range."""
    try:
        return text if text == "auto" else float(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither a number nor 'auto'.") from None


_JSON = switch("--json as_json", "Print JSON in place of text.")
_DETAILS = switch("--details", "Print every table, note and definition, and not just one screen.")
_FOLDS = "Folds. They keep duplicates and groups together, and follow --time."

_APP = Command(
    "app",
    "Start the dashboard.",
    {
        "Options": [
            option(
                "--port", "By default, the first free from 8501.", type=click.IntRange(1, 65535)
            ),
            option(
                "--host",
                "The address to listen on. 0.0.0.0 serves the whole network, with no login.",
                default="127.0.0.1",
            ),
            option(
                "--lessons",
                "A folder of lesson files, to list on Home for every visitor.",
                "FOLDER",
                type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
            ),
        ]
    },
)

_INSPECT = Command(
    "inspect",
    """Is the trouble overlap, imbalance, or both?

    DATA is a file, or a catalogue name such as ionosphere.
    """,
    {
        "Options": [click.Argument(["data"]), _DETAILS, _JSON],
        "Files to write": [
            option(
                "--out",
                "Write the rows as CSV, with their region, scores and row type added.",
                type=OUTPUT,
            ),
            option(
                "--suspects",
                "Write the rows that most look mislabelled as CSV, with their row numbers.",
                type=OUTPUT,
            ),
            *REPORT,
        ],
        "Reading the data": READING,
        "The overlap region, on which the verdict does not depend": [
            option(
                "--nu",
                "The largest share of a class that may lie outside its boundary.",
                type=click.FloatRange(0, 1, min_open=True),
                default=defaults.NU,
            ),
            option(
                "--width",
                "The kernel's width, relative to each class's spread; auto suggests one a class.",
                "WIDTH",
                type=_number_or_auto,
                default="auto",
            ),
            switch("--exact", "Fit exact SVDDs, and find every row's neighbours. Slow if large."),
        ],
    },
)

_COMPARE = Command(
    "compare",
    """Test methods on one data set or several.

    They are cross-validated on the same folds of DATA, a file or a catalogue name. Give several,
    and the methods are ranked and tested across them. After an interruption, the same command
    carries on.
    """,
    {
        "Options": [
            click.Argument(["data"], nargs=-1),
            keys_option("method", METHODS, ",".join(defaults.METHODS)),
            keys_option("learner", LEARNERS, defaults.LEARNER),
            METRIC,
            option(
                "--against",
                "Test the others against this one, by name or label. [default: each one's plain "
                "learner; on several sets, every pair]",
                "METHOD",
            ),
            *FITTING,
            _DETAILS,
            switch("--calibrate", "Calibrate every method, and add the Brier score."),
            option(
                "--spec spec_file",
                "Rerun a saved spec. DATA and other options, if given, replace its own.",
                type=INPUT,
            ),
        ],
        "Folds and imbalance": [
            option("--folds", _FOLDS, default=defaults.FOLDS),
            *SPLITTING,
            option(
                "--ratios",
                "Undersample to these majority rows per minority row.",
                "A,B",
                type=comma_separated,
            ),
            option(
                "--kept",
                "Or keep these shares of the minority, such as 0.2,0.4.",
                "A,B",
                type=comma_separated,
            ),
            switch("--thin-training-only", "Undersample the training folds, and no test rows."),
        ],
        "Files to write": [
            option("--out", "Write every score to this CSV file.", type=OUTPUT),
            option("--predictions", "Write the out-of-fold predictions as CSV.", type=OUTPUT),
            option(
                "--tables", "Write several sets' ranks and tests, as CSV and LaTeX.", type=FOLDER
            ),
            option(
                "--checkpoints",
                f"Save each of several sets as it ends, to carry on. [default: {CHECKPOINTS}]",
                type=FOLDER,
            ),
            option("--save-spec", "Write the spec as JSON.", type=OUTPUT),
            *REPORT,
        ],
        "Reading the data": [
            *READING,
            option(
                "--for own_options",
                f"Set one of several sets' own {', '.join(OWN_OPTIONS)}.",
                "DATA NAME=VALUE",
                nargs=2,
                multiple=True,
            ),
        ],
        "The models' settings": MODELS,
        "Workers and clusters": WORKERS,
    },
)

_TUNE = Command(
    "tune",
    """Find a method's best setting.

    The method is cross-validated on DATA at every setting of a grid, and the best one's score is
    corrected for having been chosen.

    --nu, --width, --C and --gamma take lists, as in --nu 0.05,0.1. A single value holds that
    parameter still. With no list and no --grid, the method's usual grid is tried.
    """,
    {
        "Options": [
            click.Argument(["data"]),
            option(
                "--method",
                "Any that compare takes. [default: separating; plain with --learner]",
                "METHOD",
                type=click.Choice(list(METHODS)),
            ),
            LEARNER,
            option(
                "--grid",
                "Values for any parameter, such as max_depth=2,4 or nu[CLASS]=0.1,0.2.",
                "NAME=A,B",
                multiple=True,
            ),
            METRIC,
            *FITTING,
            _DETAILS,
            _JSON,
        ],
        "Folds and imbalance": [
            option("--folds n_folds", _FOLDS, default=defaults.TUNING_FOLDS),
            *SPLITTING,
            option(
                "--ratio", "Undersample to this many majority rows per minority row.", type=float
            ),
        ],
        "Files to write": [
            option("--out", "Write every setting's score to this CSV file.", type=OUTPUT),
            option("--save-spec", "Write the best setting as a spec, for predict.", type=OUTPUT),
            *REPORT,
        ],
        "Reading the data": READING,
        "The models' settings": MODELS,
        "Workers and clusters": WORKERS,
    },
)

_PREDICT = Command(
    "predict",
    """Fit on one file, and predict another.

    NEW has DATA's columns in any order, with or without the label. The output is NEW's rows, each
    with its prediction, score, region and calibrated probability. With --spec, DATA and other
    options, if given, replace the spec's own.
    """,
    {
        "Options": [
            click.Argument(["files"], nargs=-1, required=True, metavar="[DATA] NEW"),
            option(
                "--out",
                "Write the CSV here. Otherwise a pipe gets it, and a terminal a few rows.",
                type=OUTPUT,
            ),
            option(
                "--method",
                f"What to fit. [default: {defaults.PREDICTING_METHOD}; plain with --learner]",
                type=click.Choice(PREDICTING_METHODS),
            ),
            LEARNER,
            *FITTING,
            _DETAILS,
        ],
        "Predicting with what was compared": [
            option(
                "--spec spec_file",
                "Use a saved comparison's data and settings, and its winner or the --method named.",
                type=INPUT,
            ),
            option("--metric", "What decides the winner. [default: the spec's]", type=metric_name),
            WORKERS[0],
        ],
        "Reading the data": READING,
        "Reading the file to predict": [
            option(f"--new-{name}", f"As --{name}, for NEW.", shown, type=kind)
            for name, (_, shown, kind) in FORMAT.items()
        ],
        "The models' settings": MODELS,
    },
)

_REPRODUCE = Command(
    "reproduce",
    "Rerun both papers' experiments. After an interruption, the same command carries on.",
    {
        "Options": [
            option(
                "--only",
                "Run this experiment alone.",
                "EXPERIMENT",
                type=click.Choice(list(EXPERIMENTS)),
                multiple=True,
            ),
            switch("--quick", "Three folds, fewer repeats and sampled large sets."),
            switch("--copies-together", "Keep duplicates in one fold, which the papers do not."),
            option(
                "--seed", "Fixes every random choice.", type=click.IntRange(0, 99_999), default=0
            ),
            option(
                "--out",
                "The folder under which each mode, seed and version gets its own.",
                type=FOLDER,
                default="overlapcore-results",
            ),
            switch("--download", "Fetch the data sets that are not bundled."),
            switch(
                "--store as_stored",
                "Also replace the stored run that the Papers page shows. It takes a full run.",
            ),
        ],
        "Workers and clusters": WORKERS,
    },
    "\b\nExperiments:\n" + "\n".join(f"  {k:18}{e.description}" for k, e in EXPERIMENTS.items()),
)

overlapcore = click.version_option(__version__)(
    click.Group(
        commands=[_APP, _INSPECT, _COMPARE, _TUNE, _PREDICT, _REPRODUCE],
        help="See and handle class overlap and class imbalance.",
        context_settings={"show_default": True},
    )
)
