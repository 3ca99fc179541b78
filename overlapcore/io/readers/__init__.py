"""One module per file format. Each gives a `Table` of text cells."""

from overlapcore.io.readers.files import read_path, read_table

__all__ = ["read_path", "read_table"]
