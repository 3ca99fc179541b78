"""A diagnosis, a comparison, a study or a tuning as one web page, to send to a colleague."""

from collections.abc import Sequence
from pathlib import PurePath

from overlapcore.data.source import Source, without_folders
from overlapcore.diagnosis.result import Diagnosis
from overlapcore.errors import InputError
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.levels import Level
from overlapcore.experiments.results import Results
from overlapcore.experiments.tuning import Tuning
from overlapcore.notices import Notice, Part, Private, as_flag, parts_of, worded
from overlapcore.reports.blocks import Form, Wording
from overlapcore.reports.comparison_layout import comparison_layout
from overlapcore.reports.diagnosis_layout import diagnosis_layout
from overlapcore.reports.render_html import as_document
from overlapcore.reports.results_view import ResultsView
from overlapcore.reports.study_layout import study_layout
from overlapcore.reports.tuning_layout import tuning_layout
from overlapcore.studies.study import Study
from overlapcore.text import counted


def html_report(
    result: Diagnosis | Results | Study | Tuning,
    *,
    rows: bool = False,
    metric: str | None = None,
    against: Contender | str | None = None,
    level: Level | str | None = None,
) -> str:
    """Write a result as one web page, which opens offline and prints.

    It gives the finding, the figures, how the rows were split, every notice, and the spec or
    command that reruns it. That reads the data from its source again, without any changes that
    were made to it in Python.

    Parameters
    ----------
    result : Diagnosis, Results, Study or Tuning
    rows : bool, default=False
        Also show what comes from single rows: the suspect or misclassified ones, a feature's
        histogram, and the cells that notices quote.
    metric : str, optional
        What a comparison, a study or a tuning is ranked by. By default, as in its `summary`.
    against : str, optional
        The method that the others of a comparison or a study are tested against.
    level : str or Level, optional
        The level of imbalance, such as "5:1", whose finding leads a comparison. By default the
        highest. The other levels follow it.

    Returns
    -------
    str
        About 5 MB of HTML. Save it as UTF-8.

    See Also
    --------
    diagnose, compare, compare_many : Compute the results.

    Examples
    --------
    >>> from overlapcore import diagnose, html_report, load_dataset
    >>> "Diagnosis of haberman" in html_report(diagnose(load_dataset("haberman")))
    True
    """
    if isinstance(result, Results):
        sources = [result.source]
        title = f"Comparison on {without_folders(*sources)[0].name}"
        layout = comparison_layout(ResultsView.of(result, metric, level, against))
    elif level is not None or not (against is None or isinstance(result, Study)):
        raise InputError("level is only for one comparison, and against for that or a study.")
    elif isinstance(result, Study):
        sources, methods = list(result.sources), counted(len(result.contenders), "method")
        title = f"A study of {methods} on {counted(len(result.finished), 'data set')}"
        layout = study_layout(result, result.rankings(metric, against))
    elif isinstance(result, Tuning):
        sources = [result.dataset.source]
        title = f"Tuning on {without_folders(*sources)[0].name}"
        layout = tuning_layout(result.with_metric(metric) if metric else result)
    elif not isinstance(result, Diagnosis):
        raise InputError(
            f"A report is of a Diagnosis, Results, a Study or a Tuning, "
            f"not a {type(result).__name__}."
        )
    elif metric is not None:
        raise InputError("A diagnosis takes no metric: it always gives the balanced error.")
    else:
        sources = [result.dataset.source]
        title = f"Diagnosis of {without_folders(*sources)[0].name}"
        layout = diagnosis_layout(result)
    form = Form.REPORT_WITH_ROWS if rows else Form.REPORT_WITHOUT_ROWS
    return as_document(title, layout, form, _wording(sources, rows))


def _wording(sources: Sequence[Source], rows: bool) -> Wording:
    """With `rows`, a notice keeps its cells, but never the folders of the author's files."""
    file_names = {
        path: short.name
        for full, short in zip(sources, without_folders(*sources), strict=True)
        for path in (full.name, str(PurePath(full.name)))
    }

    def word(notice: str) -> str:
        text = worded(Notice(*map(_without_folder, parts_of(notice))), as_flag, private=rows)
        # Another library's error may name a file, which it cannot mark.
        for path in sorted(file_names, key=len, reverse=True):
            text = text.replace(path, file_names[path])
        return text

    return word


def _without_folder(part: Part) -> Part:
    return part.public if isinstance(part, Private) and part.folder else part
