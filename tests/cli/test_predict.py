import pytest

from overlapcore.cli import main


@pytest.fixture
def files(tmp_path):
    rows = [
        f"c{n},{n % 5 + 20 * (n % 2)},{'NS'[n % 3 == 0]},{['no', '=yes'][n % 2]}" for n in range(30)
    ]
    (training := tmp_path / "train.csv").write_text("\n".join(["id,calls,region,churn", *rows]))
    (new := tmp_path / "new.csv").write_text("region;id;calls\nN;007;22\nWest;008;1\n;;\n")
    return str(training), str(new)


def test_one_row_out_for_each_row_in(files, tmp_path, capsys):
    assert main(["predict", *files, "--method", "separating", "--out", str(tmp_path / "out")]) == 0
    rows = [line.split(",") for line in (tmp_path / "out").read_text().splitlines()]
    assert rows[0] == ["region", "id", "calls", "prediction", "score", "region (added)"]
    assert [row[:4] for row in rows[1:3]] == [
        ["N", "007", "22", "'=yes"],
        ["West", "008", "1", "no"],
    ]
    assert len(rows) == 4
    assert "'West' never occurred" in capsys.readouterr().err


def test_the_reading_options_reach_the_training_file(files, capsys):
    options = ["--merge", "=yes", "left", "--ignore", "region", "--new-delimiter", ";"]
    assert main(["predict", *files, *options]) == 0
    printed = capsys.readouterr()
    assert printed.out.splitlines()[1].startswith("N,007,22,left,")
    assert "West" not in printed.err


def test_a_guessed_encoding_is_named_on_standard_error(files, tmp_path, capsys):
    (tmp_path / "new.csv").write_bytes("calls,region\n1,Genève côté été\n".encode("cp1252"))
    assert main(["predict", *files]) == 0
    assert "new.csv: The text was read as Windows-1252" in (notes := capsys.readouterr().err)
    assert "(--new-encoding)" in notes


@pytest.mark.parametrize("which", [0, 1])
def test_an_input_is_never_overwritten(files, capsys, which):
    assert main(["predict", *files, "--out", files[which]]) == 1
    assert "overwritten" in capsys.readouterr().err


def test_a_missing_column_ends_in_one_line(files, tmp_path, capsys):
    (tmp_path / "new.csv").write_text("id,region\n1,N\n")
    assert main(["predict", *files]) == 1
    assert (
        capsys.readouterr()
        .err.splitlines()[-1]
        .startswith("overlapcore: new.csv: The file to predict lacks 1 column")
    )


def test_the_score_takes_the_new_files_decimal_mark(files, tmp_path, capsys):
    (tmp_path / "new.csv").write_text("calls;region\n21,5;N\n")
    assert main(["predict", *files]) == 0
    calls, _, prediction, score, _ = capsys.readouterr().out.splitlines()[1].split(";")
    assert (calls, prediction) == ("21,5", "'=yes")
    assert "," in score and "." not in score


def test_the_width_can_be_auto(files, capsys):
    assert main(["predict", *files, "--method", "separating", "--width", "auto"]) == 0
    assert capsys.readouterr().out.splitlines()[1].startswith("N,007,22,'=yes,")
