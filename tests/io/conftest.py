import pytest

from overlapcore.data.source import ReadOptions, Source
from overlapcore.io.inference import infer_dataset
from overlapcore.io.readers.files import read_table


@pytest.fixture
def read():
    """Reads text or bytes as an upload is read."""

    def read(content, name="table.csv", **options):
        content = content.encode() if isinstance(content, str) else content
        source = Source("file", name, options=ReadOptions(**options))
        return infer_dataset(read_table(content, name, source.options), source)

    return read


@pytest.fixture
def read_column(read):
    """Reads a table of these cells in a column `x`, beside a plain feature and a label."""

    def read_column(cells, delimiter=",", column="x", **options):
        rows = [f'"{cell}",{row % 3},{"ab"[row % 2]}' for row, cell in enumerate(cells)]
        lines = [line.rsplit(",", 2) for line in (f"{column},other,label", *rows)]
        return read("\n".join(map(delimiter.join, lines)), **options)

    return read_column
