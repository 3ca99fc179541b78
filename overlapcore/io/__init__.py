"""Files: from bytes to a `Dataset`, the named data sets, and tables written for spreadsheets."""

from overlapcore.io.catalogue import CATALOGUE
from overlapcore.io.loading import load_dataset, load_source
from overlapcore.io.matching import read_new_rows
from overlapcore.io.writing import to_csv

__all__ = ["CATALOGUE", "load_dataset", "load_source", "read_new_rows", "to_csv"]
