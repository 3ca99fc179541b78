"""Parquet files."""

import io
import json

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from overlapcore.errors import InputError
from overlapcore.io.limits import check_bytes, check_shape
from overlapcore.io.table import Table, cells_from_columns, column_names
from overlapcore.notices import Private
from overlapcore.text import quoted


def is_parquet(content: bytes) -> bool:
    # A text file's first column may be called PAR1 too, but text has no zero bytes.
    return content.startswith(b"PAR1") and b"\0" in content


def read_parquet(content: bytes) -> Table:
    try:
        return _read(content)
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise InputError("The Parquet file cannot be read: ", Private(str(error))) from error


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

    # Only pandas' own record tells its intervals from structs, and its categories from numbers.
    dtypes = _pandas_dtypes(metadata)
    special = [name for name in dtypes if dtypes[name].startswith(("interval", "period"))]
    flat = [f.name for f in schema if f.name in special or not _is_nested(f.type)]
    # Repeated text stays packed until its full size is known.
    packed = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page} & set(flat)
    file = pq.ParquetFile(io.BytesIO(content), read_dictionary=list(packed))
    stored = file.read(list(dict.fromkeys(flat)))
    check_bytes(sum(map(_full_size, stored.columns)), unpacked=True)

    names = column_names(stored.column_names)
    categories = {field.name for field in schema if pa.types.is_dictionary(field.type)}
    categories |= {name for name in dtypes if dtypes[name] == "categorical"}
    columns = (
        _as_pandas_writes(column, dtypes[name]) if name in special else column
        for name, column in zip(stored.column_names, stored.columns, strict=True)
    )
    nested = [name for name in schema.names if name not in flat]
    return Table(
        cells_from_columns(columns, names),
        categories=tuple(
            name for name, raw in zip(names, stored.column_names, strict=True) if raw in categories
        ),
        typed=tuple(
            name
            for name, kind in zip(names, stored.schema.types, strict=True)
            if pa.types.is_floating(kind) or pa.types.is_decimal(kind)
        ),
        notices=(f"Left out the nested columns {quoted(nested)}.",) if nested else (),
    )


def _pandas_dtypes(metadata: pq.FileMetaData) -> dict[str, str]:
    record = json.loads((metadata.metadata or {}).get(b"pandas", b"{}"))
    return {
        column.get("field_name", column["name"]): (
            "categorical" if column["pandas_type"] == "categorical" else str(column["numpy_type"])
        )
        for column in record.get("columns", ())
    }


def _is_nested(kind: pa.DataType) -> bool:
    return pa.types.is_nested(getattr(kind, "storage_type", kind))


def _as_pandas_writes(column: pa.ChunkedArray, dtype: str) -> pa.Array:
    values = pd.api.types.pandas_dtype(dtype).__from_arrow__(column)
    return pa.array(pd.Series(values).astype(object).astype("str"))


def _least_size(chunk: pq.ColumnChunkMetaData) -> int:
    """A lower bound on the unpacked size, since runs of equal values take almost no space."""
    return max(chunk.total_uncompressed_size, 4 * chunk.num_values)


def _full_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type):
        return column.nbytes
    lengths = (
        pc.binary_length(chunk.dictionary.cast(pa.large_binary())).take(chunk.indices)
        for chunk in column.chunks
    )
    return sum(pc.sum(length).as_py() or 0 for length in lengths)
