"""How a table's rows are related, kept with its X and y so that passing those loses nothing."""

from collections.abc import Mapping
from typing import Any, Self

import pandas as pd

from overlapcore.errors import InputError

_KEY = "overlapcore"
# Renumbering rows loses their index's name, and selecting or sorting them does not.
_INDEX_NAME = "table row"
_MOST_AMBIGUOUS_ROWS = 0.02


class Origin(str):
    """An entry of pandas' ``attrs``, which outlive selecting, sorting, copying and filling.

    It is a string because pandas writes ``attrs`` to Parquet as JSON, and compares them to
    concatenate. Rows are recognised by their index or, once renumbered, by their values.
    """

    related: pd.DataFrame
    """The columns ``groups`` and ``times``, if the table has them."""
    features: pd.DataFrame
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
        if related:
            data.X.index = data.y.index = data.X.index.rename(_INDEX_NAME)
        origin.related = pd.DataFrame(related, index=data.X.index)
        origin.features = data.X.copy(deep=False) if related else pd.DataFrame()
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

    def __getstate__(self) -> dict[str, Any]:
        """A pickle of a few rows must not hold all the others."""
        return {**vars(self), "features": pd.DataFrame()}

    def fields_for(self, X: Any, y: Any, *, groups_given: bool) -> dict[str, Any]:
        """The fields of a `Dataset` of these rows."""
        needed = self.related.drop(columns=["groups"] if groups_given else [], errors="ignore")
        if needed.empty:
            return dict(self.fields)
        index = (X if getattr(X, "attrs", {}).get(_KEY) is self else y).index
        if index.name == _INDEX_NAME and index.isin(needed.index).all():
            found = needed.loc[index]
        else:
            found = self._by_values(X, needed)
        return {**self.fields, **{name: found[name].to_numpy() for name in found}}

    def _by_values(self, X: Any, needed: pd.DataFrame) -> pd.DataFrame:
        """Match the rows on the columns that still hold only values of their own."""
        shared = self.features.columns.intersection(getattr(X, "columns", []))
        # A column with gaps may have been filled with one of its own values.
        known = self.features[shared].dropna(axis="columns")
        kept = [name for name in known if X[name].isin(known[name]).all()]
        if kept:
            before, now = (_row_keys(each[kept], known[kept]) for each in (known, X))
            candidates = needed.set_axis(before).reset_index(names="key").drop_duplicates()
            ambiguous = candidates["key"][candidates["key"].duplicated()]
            if now.isin(before).all() and now.isin(ambiguous).mean() <= _MOST_AMBIGUOUS_ROWS:
                return candidates.drop_duplicates("key").set_index("key").loc[now]
        raise InputError(
            "These rows come from a table with groups or times, but have been renumbered and "
            "changed, so it is unknown which belong together. Keep their index, or pass X and y as "
            "plain arrays, with groups."
        )


def _row_keys(rows: pd.DataFrame, like: pd.DataFrame) -> pd.Series:
    return pd.util.hash_pandas_object(rows.astype(like.dtypes), index=False)
