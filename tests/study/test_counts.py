import pytest

from tabiya import InputError
from tabiya.report.tables import write_csv
from tabiya.study.analysis.families.tables import cell_table
from tabiya.study.sources.counts import read_counts

HEADER = "family,start,condition,games,wins,draws\n"
CLEAN = HEADER + "f,Réti,900,1200,500,300\nf,Réti,1500,20,5,0\nf,=e4,900,30,30,0\n"


@pytest.fixture
def read(tmp_path):
    def cells(text, encoding="utf-8"):
        (tmp_path / "counts.csv").write_bytes(text.encode(encoding))
        return cell_table(read_counts(tmp_path / "counts.csv"))

    return cells


def counts(cells):
    return cells[["start", "condition", "games", "wins", "draws", "losses"]].to_numpy().tolist()


EXPECTED = [
    ["Réti", "900", 1200, 500, 300, 400],
    ["Réti", "1500", 20, 5, 0, 15],
    ["=e4", "900", 30, 30, 0, 0],
    ["=e4", "1500", 0, 0, 0, 0],
]
SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "other headers": CLEAN.replace(HEADER, "FAMILY, Opening, Setting, Games, WINS, Draws\n"),
    "titles and blanks": "sep=,\nGames and wins, 2026,,,,\n,,,,,\n"
    + CLEAN.replace("0\n", "0\n\n,,,,,\n"),
    "an empty first column": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "thousands": CLEAN.replace("1200", '"1,200"').replace(",500", ",500.0"),
    "German numbers": CLEAN.replace(",", ";").replace("1200", "1.200,00"),
    "a total and a remark": CLEAN + "Total,,,1250,535,300\nSource: our club\n",
    "a header again": CLEAN.replace("f,=e4", HEADER + "f,=e4"),
    "case and spaces in names": CLEAN.replace("f,Réti,1500", "F , réti\xa0,1500"),
    "accents apart and a full stop": CLEAN.replace("f,Réti,1500,20", "f,Re\u0301ti.,1500,20."),
    "full-width letters": CLEAN.replace("f,Réti,1500,20", "\uff46,Réti,1500,\uff12\uff10"),
    "a number spelled otherwise": CLEAN.replace("=e4,900", "=e4,900.0") + 'f,=e4,"1,500",0,0,0\n',
    "a number with an exponent": CLEAN.replace("=e4,900", "=e4,9.00E+02"),
    "sorted otherwise": HEADER + "".join(CLEAN.splitlines(True)[line] for line in (2, 1, 3)),
    "losses for draws": CLEAN.replace("draws", "losses")
    .replace(",300", ",400")
    .replace("5,0", "5,15"),
    "an empty cell": CLEAN + "f,=e4,1500,,,\n",
}


@pytest.mark.parametrize("how", SAVED)
def test_counts_read_the_same_however_they_were_saved(read, how):
    assert counts(read(SAVED[how])) == EXPECTED


def test_our_own_table_reads_back(read, tmp_path):
    write_csv(read(CLEAN, "cp1252"), tmp_path / "cells.csv")
    assert counts(read((tmp_path / "cells.csv").read_text(), "utf-16")) == EXPECTED


def test_a_bishop_and_a_b_pawn_are_different_starts(read):
    assert len(read("start,games,wins\n5.Bxc3,9,4\n5.bxc3,9,5\n")) == 2


def test_unknown_draws_are_not_taken_for_none(read):
    (cell,) = read("opening,games,wins\ne4,10,4\n").itertuples()
    assert (cell.win_rate, str(cell.draws), str(cell.score)) == (0.4, "<NA>", "nan")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("f,d4,900,10,11,0", r"11 wins \+ 0 draws cannot come from 10 games"),
        ("f,d4,900,10,6,5", "cannot come from 10 games"),
        ("f,d4,900,10,-1,0", 'wins is "-1"'),
        ("f,d4,900,10,4.5,0", 'wins is "4.5"'),
        ("f,d4,900,10,40%,0", 'wins is "40%"'),
        ("f,d4,900,1.000,4,0", "could be 1 or 1000"),
        ("f,d4,900,10,,0", "wins is blank"),
        ("f,d4,900,10,4", "draws is blank here"),
        (",d4,900,10,4,0", "family is blank"),
        ("f,d4,#DIV/0!,10,4,0", 'condition is "#DIV/0!"'),
        ("f,NaN,900,10,4,0", 'start is "NaN"'),
        ("f,d4,900,1,200,4,0", "more cells than the header"),
        ("F,RÉTI,900,10,4,0", "it repeats row 2"),
    ],
)
def test_a_bad_row_is_named(read, row, cause):
    with pytest.raises(InputError, match=rf"counts\.csv, row 5: .*{cause}"):
        read(CLEAN + row)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        (HEADER, "no games"),
        ("start,games,score\ne4,1,1", 'row 1: the header has no "wins"'),
        ("start,opening,games,wins\n", 'two columns mean "start"'),
        ("start,games,wins\n" + "".join(f"{n},1,1\n" for n in range(501)), "more than 500 starts"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_file_far_past_the_limit_is_refused_before_its_rows_are_read(tmp_path):
    rows = "".join(f"s{number},9,4\n" for number in range(20_000))
    (path := tmp_path / "many.csv").write_text(f'start,games,wins\n{rows}a,1,1,"one too many"\n')
    with pytest.raises(InputError, match="more than 10,000 rows"):
        read_counts(path)
