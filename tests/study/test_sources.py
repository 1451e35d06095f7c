"""Engines, models and people on one page, matched by position."""

import numpy as np
import pytest
from helpers import DATA, write_spec

import tabiya
from tabiya.stats.comparisons.agreement import StartEffects
from tabiya.stats.rates import Rates

pytestmark = pytest.mark.usefixtures("no_figures")

STARTS = """[
    { name = "Indian", moves = "d4 Nf6 c4", side = "black" },
    { name = "Open", moves = "e4 e5", side = "black" },
    { name = "Rare", moves = "h4 h5", side = "black" },
]"""
DRAWN = 'max_plies = 8, at_cap = "draw"'


@pytest.fixture
def people(tmp_path):
    lines = [("1. c4 Nf6 2. d4 e6 3. Nc3", "0-1")] * 30 + [("1. d4 Nf6 2. c4 g6 3. g3", "1-0")] * 10
    lines += (
        [("1. e4 e5 2. Nf3 Nc6", "1-0")] * 32
        + [("1. e4 e5 2. f4", "0-1")] * 8
        + [("1. h4 h5 2. a4", "1-0")]
    )
    text = (
        '[White "w{0}"]\n[Black "b{0}"]\n[WhiteElo "1500"]\n[BlackElo "1500"]\n[Result '
        '"{2}"]\n\n{1} {2}\n\n'
    )
    (tmp_path / "people.pgn").write_text(
        "".join(text.format(n, *line) for n, line in enumerate(lines))
    )
    return tmp_path / "people.pgn"


def test_a_runs_starts_are_looked_up_in_peoples_games_by_position(run, tmp_path, people):
    run(60, starts=STARTS, rules=DRAWN)
    report = tabiya.report_study([tmp_path / "run", people], tmp_path / "out")
    cells = report.to_frame().query("source == 'people.pgn' and games > 0")
    assert cells[["start", "condition", "games", "score"]].to_numpy().tolist() == [
        ["Indian", "1200–1599", 40, 0.75],
        ["Open", "1200–1599", 40, pytest.approx(0.2)],
    ]
    (agreement,) = report.tables["source_agreement"].itertuples()
    assert (agreement.starts, agreement.p < 0.001) == (2, True)
    assert "The sources disagree" in str(report)
    assert "in every band or no single position: Rare" in str(report)
    assert len(report.figure_names) == 2


def test_a_spec_needs_no_run_to_be_looked_up(tmp_path, people):
    report = tabiya.report_study([write_spec(tmp_path, starts=STARTS), people], bands=[])
    assert "Indian is the highest-scoring move" in str(report)
    lines = report.tables["continuations"].query("start == 'Indian'")
    assert lines[["moves", "games", "score"]].to_numpy().tolist() == [
        ["2...e6 3.Nc3", 30, 1],
        ["2...g6 3.g3", 10, 0],
    ]


def test_runs_with_other_names_and_players_are_matched_by_position(run, tmp_path):
    run(2, starts=STARTS, rules=DRAWN)
    others = """[
        { name = "Open", moves = "c4 Nf6 d4", side = "black" },
        { name = "for White", moves = "e4 e5" },
        { name = "Rare", moves = "a4 a5", side = "black" },
    ]"""
    run(
        2,
        out="other",
        starts=others,
        rules=DRAWN,
        conditions='[{ name = "d", white = "b", black = "b" }]',
    )
    cells = tabiya.report_study([tmp_path / "run", tmp_path / "other"]).to_frame()
    assert cells[["source", "start"]][3:].to_numpy().tolist() == [
        ["other", "Indian"],
    ]


def test_sources_with_nothing_in_common_are_refused(run, tmp_path):
    run(2, starts=STARTS, rules=DRAWN)
    with pytest.raises(tabiya.InputError, match="no cell or position in common"):
        tabiya.report_study([tmp_path / "run", DATA / "connect4-counts.csv"])


def test_sources_that_agree_are_seldom_said_to_differ_whatever_their_conditions():
    rng, effects = np.random.default_rng(0), np.array([0.05, 0, -0.02, 0.01])[:, None]
    sizes = np.array([[300.0, 300], [300, 0], [0, 80], [2000, 500]])

    def source(levels, sizes):
        return StartEffects.of(
            Rates(rng.binomial(sizes.astype(int), effects + levels) / sizes.clip(1), sizes)
        )

    tests = [
        source([0.4, 0.55], sizes).less(source([0.5], np.full((4, 1), 200.0))).test()
        for _ in range(1000)
    ]
    assert np.mean([test.p < 0.05 for test in tests]) == pytest.approx(0.05, abs=0.02)


def test_starts_that_share_no_condition_are_not_compared(tmp_path):
    header = "start,condition,games,wins,draws\n"
    (tmp_path / "x.csv").write_text(f"{header}a,low,900,600,0\nb,high,900,300,0\n")
    (tmp_path / "y.csv").write_text(f"{header}a,any,900,450,0\nb,any,900,450,0\n")
    report = tabiya.report_study([tmp_path / "x.csv", tmp_path / "y.csv"])
    assert "source_agreement" not in report.tables
    assert "for lack of a shared condition" in str(report)


def test_the_specs_question_and_groups_are_asked_of_every_source(run, tmp_path, people):
    starts = STARTS.replace('"d4 Nf6 c4",', '"d4 Nf6 c4", attributes = { closed = true },')
    run(20, starts=starts, rules=DRAWN, top='about = "Open"')
    tables = tabiya.report_study([tmp_path / "run", people]).tables
    assert tables["contrasts"][["source", "starts_against", "fixed"]].to_numpy().tolist() == [
        ["run", 2, pytest.approx(0)],
        ["people.pgn", 1, pytest.approx(0.55)],
    ]
    assert list(tables["question"]["lead"]) == pytest.approx([0, -0.55])


def test_runs_of_one_design_can_be_kept_apart(run, tmp_path):
    for seed in (1, 2):
        run(2, f"r{seed}", starts=STARTS, rules=DRAWN, top=f"seed = {seed}")
    report = tabiya.report_study([tmp_path / "r1", tmp_path / "r2"], side_by_side=True)
    assert list(report.to_frame()["games"]) == [2] * 6
