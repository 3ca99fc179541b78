"""Parquet files."""

import io

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from overlapcore.errors import InputError
from overlapcore.io.limits import check_bytes, check_shape
from overlapcore.io.table import Table, cells_from_columns, column_names
from overlapcore.text import quoted


def is_parquet(content: bytes) -> bool:
    # A text file's first column may be called PAR1 too, but text has no zero bytes.
    return content.startswith(b"PAR1") and b"\0" in content


def read_parquet(content: bytes) -> Table:
    try:
        return _read(content)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"The Parquet file cannot be read: {error}") from error


def _read(content: bytes) -> Table:
    metadata = pq.read_metadata(io.BytesIO(content))
    schema = metadata.schema.to_arrow_schema()
    chunks = [
        metadata.row_group(group).column(column)
        for group in range(metadata.num_row_groups)
        for column in range(metadata.num_columns)
    ]
    check_shape(metadata.num_rows, metadata.num_columns)
    check_bytes(sum(map(_least_size, chunks)), unpacked=True)

    flat = [field.name for field in schema if not pa.types.is_nested(field.type)]
    # Repeated text stays packed until its full size is known.
    packed = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page} & set(flat)
    file = pq.ParquetFile(io.BytesIO(content), read_dictionary=list(packed))
    stored = file.read(list(dict.fromkeys(flat)))
    check_bytes(sum(map(_full_size, stored.columns)), unpacked=True)

    names = column_names(stored.column_names)
    categories = {field.name for field in schema if pa.types.is_dictionary(field.type)}
    nested = [name for name in schema.names if name not in flat]
    return Table(
        cells_from_columns(stored.columns, names),
        categories=tuple(name for name in names if name in categories),
        typed=tuple(
            name
            for name, kind in zip(names, stored.schema.types, strict=True)
            if pa.types.is_floating(kind) or pa.types.is_decimal(kind)
        ),
        notices=(f"Left out the nested columns {quoted(nested)}.",) if nested else (),
    )


def _least_size(chunk: pq.ColumnChunkMetaData) -> int:
    """A lower bound on the unpacked size, since runs of equal values take almost no space."""
    return max(chunk.total_uncompressed_size, 4 * chunk.num_values)


def _full_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type):
        return column.nbytes
    lengths = (
        pc.binary_length(chunk.dictionary.cast(pa.large_string())).take(chunk.indices)
        for chunk in column.chunks
    )
    return sum(pc.sum(length).as_py() or 0 for length in lengths)
