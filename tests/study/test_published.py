"""The figures of the opening paper, from its published counts."""

import pytest
from helpers import DATA

import tabiya
from tabiya.study.analysis.study import analyse_study
from tabiya.study.pages.families.verdict import family_findings
from tabiya.study.sources import FileOrigin, LoadedStudy
from tabiya.study.sources.counts import read_counts


@pytest.fixture(scope="module")
def data():
    return read_counts(DATA / "study1-counts.csv")


@pytest.fixture(scope="module")
def analysis(data):
    return analyse_study(LoadedStudy(data, {"counts": FileOrigin("counts", "counts")}))


@pytest.fixture(scope="module")
def tables(analysis):
    return analysis.tables


def printed(figures, step):
    """Equal to figures that were printed to this step."""
    return pytest.approx(figures, abs=0.51 * step)


def test_table_3(tables):
    tests = tables["tests"]
    assert list(tests.term) == ["condition", "start", "interaction", "trend"] * 2
    assert list(tests.df) == [2, 9, 18, 9] * 2
    white, black = [43.99, 26.19, 20.40, 6.89], [20.60, 15.01, 12.09, 7.88]
    assert list(tests.statistic) == printed(white + black, 0.01)
    assert list(tests.p) == printed([0, 0.002, 0.311, 0.649, 0, 0.091, 0.843, 0.546], 0.001)


def test_table_s4(tables):
    spread = tables["spread"]
    assert list(100 * spread["mean"]) == printed([51.0, 45.4, 42.4, 44.2, 39.3, 38.9], 0.1)
    assert list(spread.statistic) == printed([12.41, 15.56, 18.58, 7.45, 10.84, 8.82], 0.01)
    assert list(spread.p) == printed([0.191, 0.077, 0.029, 0.590, 0.287, 0.454], 0.001)
    assert spread.p_holm.min() == printed(0.174, 0.001)
    assert list(100 * spread["range"]) == printed([12.1, 13.4, 13.8, 8.3, 8.6, 10.3], 0.1)
    assert list(100 * spread.between_sd) == printed([1.8, 2.5, 3.0, 0, 1.3, 0], 0.1)
    assert list(spread.reliability) == printed([0.28, 0.42, 0.52, 0, 0.17, 0], 0.01)
    # Simulated: a quantile may fall one game of 290 to either side.
    assert list(100 * spread.null_median) == pytest.approx([9, 9, 8.6, 9, 8.6, 8.6], abs=0.4)
    assert list(100 * spread.null_95) == pytest.approx([13.1] * 4 + [12.8] * 2, abs=0.4)
    assert list(spread.range_p) == pytest.approx(
        [0.116, 0.043, 0.03, 0.623, 0.536, 0.264], abs=0.01
    )


# The change with its interval and Holm p; the difference in differences with its interval and p.
S5_AND_S6 = """
1.Nf3      -2.4  -10.5   +5.7  1.000   +6.8   -1.7  +15.4   .119  1.000
1.b3       -2.8  -10.9   +5.4  1.000   +6.4   -2.1  +15.0   .140  1.000
1.d3       -6.2  -14.1   +1.7   .376   +2.6   -5.8  +11.0   .542  1.000
1.e4       -7.9  -16.0   +0.2   .221   +0.7   -7.9   +9.2   .874  1.000
1.e3      -10.0  -18.1   -1.9   .077   -1.6  -10.1   +6.9   .711  1.000
1.f4      -10.7  -18.7   -2.6   .065   -2.4  -10.9   +6.1   .583  1.000
1.c4      -11.0  -19.1   -2.9   .065   -2.8  -11.3   +5.8   .526  1.000
1.g3      -11.0  -19.1   -3.0   .065   -2.8  -11.3   +5.7   .524  1.000
1.d4      -11.0  -19.1   -3.0   .065   -2.8  -11.3   +5.8   .525  1.000
1.Nc3     -12.4  -20.5   -4.4   .025   -4.3  -12.8   +4.2   .321  1.000
1...c5     +1.7   -6.4   +9.8  1.000   +7.8   -0.7  +16.3   .073   .733
1...Nc6    -1.7   -9.7   +6.3  1.000   +3.9   -4.5  +12.4   .358  1.000
1...a6     -2.1  -10.0   +5.9  1.000   +3.6   -4.8  +11.9   .405  1.000
1...c6     -3.1  -11.1   +4.9  1.000   +2.4   -6.0  +10.8   .573  1.000
1...e6     -5.2  -13.2   +2.9  1.000   +0.1   -8.4   +8.6   .979  1.000
1...d5     -7.2  -15.3   +0.8   .462   -2.2  -10.6   +6.3   .613  1.000
1...d6     -7.9  -15.9   +0.1   .363   -3.0  -11.4   +5.5   .493  1.000
1...e5     -8.6  -16.7   -0.6   .288   -3.7  -12.2   +4.8   .391  1.000
1...g6     -9.0  -16.9   -1.0   .238   -4.1  -12.5   +4.3   .336  1.000
1...Nf6    -9.7  -17.6   -1.7   .174   -4.9  -13.3   +3.5   .256  1.000
"""


@pytest.mark.parametrize("line", S5_AND_S6.strip().splitlines(), ids=lambda line: line.split()[0])
def test_tables_s5_and_s6(tables, line):
    start, *figures = line.split()
    row = tables["changes"].set_index("start").loc[start]
    columns = "change change_low change_high change_p_holm relative relative_low relative_high"
    for column, figure in zip(
        [*columns.split(), "relative_p", "relative_p_holm"], figures, strict=True
    ):
        scale = 1 if "_p" in column else 100
        assert row[column] == printed(float(figure) / scale, 0.001), column
    assert row.relative_p_bh > 0.05


def test_the_deficit_of_d3(tables):
    d3 = tables["against_rest"].set_index("start").loc["1.d3"]
    assert [d3.odds_ratio, d3.odds_ratio_low, d3.odds_ratio_high] == printed(
        [0.75, 0.65, 0.87], 0.01
    )
    assert d3.homogeneity_p == printed(0.523, 0.001)
    assert [d3.rate, d3.rate_low, d3.rate_high] == printed([0.400, 0.368, 0.433], 0.001)
    assert d3.p_picked == pytest.approx(10 * d3.p)


def test_the_leaders_chances(tables):
    leaders = tables["ranks"].groupby(["family", "condition"], sort=False).head(1)
    assert list(leaders.start) == ["1.e4", "1.d4", "1.Nf3", "1...e5", "1...c5", "1...c5"]
    assert list(leaders.p_best[:3]) == pytest.approx([0.29, 0.74, 0.68], abs=0.015)
    shrunk = [0.21, 0.53, 0.54, 0.10, 0.21, 0.10]
    assert list(leaders.p_best_shrunk) == pytest.approx(shrunk, abs=0.015)


@pytest.mark.parametrize(
    ("start", "ends"),
    [
        ("1.d4", [1, 9, 1, 4, 2, 10]),
        ("1.d3", [8, 10, 4, 10, 6, 10]),
        ("1...c5", [1, 10, 1, 7, 1, 5]),
    ],
)
def test_rank_intervals(tables, start, ends):
    rows = tables["ranks"].query("start == @start")
    assert list(rows[["rank_low", "rank_high"]].to_numpy().flat) == pytest.approx(ends, abs=1)


def test_rank_correlations(tables):
    extremes = (
        tables["rank_correlations"].groupby("family", sort=False).spearman.agg(["min", "max"])
    )
    assert list(extremes.to_numpy().flat) == printed([0.17, 0.61, 0.16, 0.71], 0.01)


def test_the_answer_is_the_papers(analysis):
    white, black = family_findings(analysis)
    assert white.headline == "White’s starts. No start is shown to be the best."
    assert (
        "1.d4 leads with 52.8% wins for White (47.0 to 58.4). Its chance of being best is 5"
        in white.details[1]
    )
    assert (
        "order changes with strength (p = 0.311), though an effect under 12 points"
        in white.details[4]
    )
    assert white.details[5].startswith("1.d3 stands out, 6.9 points below")
    assert not any("stands out" in detail for detail in black.details)


def test_the_connect_four_control():
    report = tabiya.report_study(DATA / "connect4-counts.csv")
    tables = report.tables
    (spread,) = tables["spread"].itertuples()
    assert [spread.statistic, spread.reliability] == printed([64.47, 0.91], 0.01)
    centre = tables["against_rest"].set_index("start").loc["column 4"]
    assert [centre.lead, centre.lead_low, centre.lead_high] == printed([0.225, 0.165, 0.285], 0.001)
    assert family_findings(report.analysis)[0].headline == "column 4 is the best start."
