"""How a table's rows are related, kept with its X and y so that passing those loses nothing."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from overlapcore.errors import InputError

_KEY = "overlapcore"
_COLUMNS_CHECKED = 5


class Origin(str):
    """An entry of pandas' ``attrs``, which outlive selecting, sorting, copying and filling.

    It is a string because pandas writes ``attrs`` to Parquet as JSON, and compares them to
    concatenate. Rows are recognised by their index, and a few columns' ranks confirm it.
    """

    related: pd.DataFrame
    """The columns ``groups`` and ``times``, if the table has them."""
    ranks: pd.DataFrame
    classes: pd.Series
    fields: Mapping[str, Any]
    """What the reader decided, as fields of a `Dataset`."""
    positive: str | None
    """The class of interest, if the user named one."""

    @classmethod
    def attach(cls, data: Any) -> None:
        """Mark a `Dataset`'s X and y."""
        related = {name: getattr(data, name) for name in ("groups", "times")}
        related = {name: values for name, values in related.items() if values is not None}
        named = data.source.options.positive is not None
        origin = cls(f"rows of {len(data.y):,}, as read by load_dataset")
        origin.related = pd.DataFrame(related, index=data.X.index)
        if related:
            most_varied = data.X.head(1000).nunique().nlargest(_COLUMNS_CHECKED).index
            origin.ranks = data.X[most_varied].rank(method="dense")
            origin.classes = data.y.rank(method="dense")
        origin.fields = {name: getattr(data, name) for name in ("ignored", "related", "read_as")}
        origin.positive = data.positive if named else None
        data.X.attrs[_KEY] = data.y.attrs[_KEY] = origin

    @classmethod
    def of(cls, X: Any, y: Any) -> Self | None:
        marks = (getattr(part, "attrs", {}).get(_KEY) for part in (X, y))
        return next((each for each in marks if isinstance(each, cls)), None)

    def __deepcopy__(self, memo: object) -> Self:
        """pandas copies ``attrs`` in every operation."""
        return self

    def fields_for(self, X: Any, y: Any, *, need_groups: bool) -> dict[str, Any]:
        """The fields of a `Dataset` of these rows."""
        index = (X if getattr(X, "attrs", {}).get(_KEY) is self else y).index
        if self.related.empty:
            return dict(self.fields)
        if self._recognises(X, y, index):
            related = self.related.reindex(index)
            return {**self.fields, **{name: related[name].to_numpy() for name in related}}
        if not need_groups:
            return {}
        raise InputError(
            "These rows come from a table with groups or times, but have been renumbered, so it is "
            "unknown which belong together. Keep their index, or pass groups."
        )

    def _recognises(self, X: Any, y: Any, index: pd.Index) -> bool:
        """Whether a column keeps its order or, if none is left, each class is still one class."""
        if not index.isin(self.related.index).all():
            return False
        ranks = self.ranks.loc[index]
        if shared := [name for name in ranks if name in getattr(X, "columns", ())]:
            varied = [name for name in shared if ranks[name].nunique() > 1]
            return not varied or any(_same_order(X[name], ranks[name]) for name in varied)
        by_class = pd.Series(np.ravel(y)).groupby(self.classes.loc[index].to_numpy())
        return by_class.nunique().max() == 1


def _same_order(values: pd.Series, ranks: pd.Series) -> bool:
    known = ranks.notna().to_numpy()
    return np.array_equal(values[known].rank(), ranks[known].rank())
