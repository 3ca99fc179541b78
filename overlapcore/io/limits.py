"""How large a table may be. Readers check these before they allocate."""

from overlapcore.errors import InputError
from overlapcore.notices import Notice, Option

MAX_MEGABYTES = 200
MAX_BYTES = MAX_MEGABYTES * 2**20
MAX_ROWS = 1_000_000
MAX_LINES = 5 * MAX_ROWS  # blank lines and cells of several lines are not rows
MAX_ENCODED_COLUMNS = 2_000
MAX_CELLS = 100_000_000
MAX_CLASSES = 50

SUMMARY = (
    f"{MAX_MEGABYTES} MB, also once unpacked; {MAX_ROWS:,} rows; "
    f"{MAX_ENCODED_COLUMNS:,} encoded columns; {MAX_CLASSES} classes"
)


def check_bytes(size: int, *, unpacked: bool = False) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file takes {size / 2**20:,.0f} MB{' once unpacked' if unpacked else ''}, and "
            f"the limit is {MAX_MEGABYTES} MB. Keep fewer rows or columns."
        )


def check_lines(lines: int) -> None:
    if lines > MAX_LINES:
        check_shape(rows=lines)


def check_shape(rows: int = 0, columns: int = 0) -> None:
    """Check a table as it is in the file."""
    if rows > MAX_ROWS:
        raise InputError(f"The file has more than {MAX_ROWS:,} rows, the limit. Use a sample.")
    # Some columns may yet be ignored, so the exact limit is checked once the roles are known.
    if columns > 2 * MAX_ENCODED_COLUMNS:
        raise InputError(
            f"The file has {columns:,} columns, and the limit is {MAX_ENCODED_COLUMNS:,}. "
            "Keep fewer columns."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(f"The file has more than {MAX_CELLS:,} cells, the limit. Use a sample.")


def check_encoded(rows: int, widths: dict[str, int]) -> None:
    """Check the table that a model would see, given each feature's number of encoded columns."""
    total = sum(widths.values())
    if total <= MAX_ENCODED_COLUMNS and rows * total <= MAX_CELLS:
        return
    widest = max(widths, key=widths.__getitem__)
    remedy = (
        Notice(
            f"The categories of {widest!r} alone take {widths[widest]:,}: ignore it",
            Option("ignore"),
            ".",
        )
        if widths[widest] > 1
        else "Keep fewer columns."
    )
    raise InputError(
        f"Once encoded, the table would have {total:,} columns and {rows * total:,} cells; the "
        f"limits are {MAX_ENCODED_COLUMNS:,} and {MAX_CELLS:,}. ",
        remedy,
    )
