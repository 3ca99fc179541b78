"""A random table, written in any supported form, reads back the same."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

WORDS = [
    "red",
    "New York",
    "a,b",
    "x;y",
    'say "hi"',
    "Zürich",
    "北京",
    "None",
    "=1+1",
    "it's",
    "50%+",
]


def random_table(rng):
    rows = int(rng.integers(12, 60))
    columns = {"size": rng.normal(0, 1, rows).round(2)}
    for number in range(rng.integers(1, 5)):
        kind = rng.integers(3)
        if kind == 0:
            values = rng.normal(0, 10.0 ** rng.integers(-2, 7), rows).round(rng.integers(3, 7))
        elif kind == 1:
            values = rng.integers(-50, 5000, rows).astype(float)
        else:
            values = rng.permutation(np.resize(rng.choice(WORDS, 3, replace=False), rows))
        columns[f"f{number}"] = pd.Series(values).mask(rng.random(rows) < 0.1)
    labels = rng.permutation(np.resize(rng.choice(WORDS, rng.integers(2, 4), replace=False), rows))
    return pd.DataFrame(columns), pd.Series(labels, name="label")


def delimited(table, rng):
    delimiter = rng.choice(list(",;\t| "))
    decimal, thousands = [(".", ""), (".", ","), (",", ""), (",", "."), (",", " ")][rng.integers(5)]
    marks = str.maketrans({".": decimal, ",": thousands})
    gap = rng.choice(["?", "NA", "<null>", "" if delimiter != " " else "NaN"])

    def text(cell):
        if pd.isna(cell):
            return gap
        return cell if isinstance(cell, str) else f"{cell:,}".removesuffix(".0").translate(marks)

    body = table.map(text).to_csv(
        sep=delimiter,
        index=rng.random() < 0.3,
        quoting=[csv.QUOTE_MINIMAL, csv.QUOTE_ALL][rng.integers(2)],
        lineterminator=rng.choice(["\n", "\r\n"]),
    )
    above = rng.choice(["", "Monthly report, final\n\n", f"sep={delimiter}\n"])
    return (above + body).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))


def xlsx(table, rng):
    offsets = {"startrow": int(rng.integers(3)), "startcol": int(rng.integers(3))}
    # A leading space keeps openpyxl from storing =1+1 as a formula.
    table.replace("=1+1", " =1+1").to_excel(
        buffer := io.BytesIO(), index=rng.random() < 0.5, **offsets
    )
    return buffer.getvalue()


def parquet(table, rng):
    return table.to_parquet(index=bool(rng.random() < 0.5), row_group_size=int(rng.integers(5, 99)))


def declared(table, quote, gap, number):
    def kind(column):
        words = column.dropna().unique()
        return number if column.dtype == float else "{" + ", ".join(map(quote, words)) + "}"

    def text(cell):
        return gap if pd.isna(cell) else quote(cell) if isinstance(cell, str) else repr(cell)

    header = [f"@attribute {name} {kind(table[name])}" for name in table]
    rows = [", ".join(map(text, row)) for row in table.itertuples(index=False)]
    return "\n".join(["@relation r", *header, "@data", *rows])


def arff(table, rng):
    return declared(table, lambda word: "'" + word.replace("'", "\\'") + "'", "?", "numeric")


def keel(table, rng):
    return declared(
        table, lambda word: '"' + word.replace('"', '""') + '"', "<null>", "real [0, 1]"
    )


@pytest.mark.parametrize(
    ("write", "seeds"), [(delimited, 100), (xlsx, 10), (parquet, 10), (arff, 15), (keel, 15)]
)
def test_a_table_reads_back_the_same(read, write, seeds):
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        X, y = random_table(rng)
        data = read(write(X.join(y), rng))
        pd.testing.assert_frame_equal(data.X, X, check_exact=True, obj=f"seed {seed}")
        assert data.y.tolist() == y.tolist()


def test_numbers_read_back_from_libsvm_and_from_files_without_a_header(read):
    for seed in range(15):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(30, rng.integers(1, 6))).round(5)
        X[rng.random(X.shape) < 0.4] = 0
        y = rng.permutation(np.resize([-1, 1], 30))
        dump_svmlight_file(X, y, sparse := io.BytesIO(), zero_based=bool(seed % 2))
        np.savetxt(plain := io.BytesIO(), np.column_stack([X, y]), delimiter=", \t"[seed % 3])
        for content in (sparse, plain):
            data = read(content.getvalue(), "table.data")
            np.testing.assert_array_equal(data.X, X)
            assert data.y.tolist() == y.astype(str).tolist()
