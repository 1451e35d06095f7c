"""A study's results are plain data, from which words and figures are made on demand."""

import pickle

import pytest
from helpers import DATA, connect_four, write_spec
from matplotlib.figure import Figure

import tabiya

COUNTS = DATA / "connect4-counts.csv"
HYPOTHESIS = 'hypotheses = [{ name = "h", test = "start" }]\ncompare_pairs = true'


def from_counts(folder):
    return tabiya.report_study(COUNTS)


def from_a_run(folder):
    return tabiya.report_study(folder / "run")


def from_games(folder):
    return tabiya.report_study(pgn_of_a_match(folder))


def openings(folder):
    return tabiya.compare_openings(pgn_of_a_match(folder), min_games=5, bands=[])


def plan(folder):
    return tabiya.plan_study(folder / "study.toml", trial_games=0, sds=[0.03])


def complexity(folder):
    return tabiya.measure_complexity(
        folder / "chess/study.toml", positions=40, nodes=1000, workers=1
    )


def pgn_of_a_match(folder):
    tags = '[White "{}"]\n[Black "{}"]\n[WhiteElo "{}"]\n[BlackElo "1500"]\n\n1. {} {} {}\n\n'
    replies, results = ["a6", "b6", "c6", "d6", "e6"], ["1-0", "0-1", "1/2-1/2"]
    games = (
        tags.format(
            *("ab", "ba")[n % 2], 1400 + 7 * n, "de"[n // 15] + "4", replies[n % 5], results[n % 3]
        )
        for n in range(30)
    )
    (folder / "games.pgn").write_text("".join(games))
    return folder / "games.pgn"


@pytest.fixture
def folder(run, tmp_path, home):
    run(20, **connect_four(HYPOTHESIS))
    (tmp_path / "chess").mkdir()
    starts = '[{ name = "e4", moves = "e4" }, { name = "d4", moves = "d4" }]'
    write_spec(tmp_path / "chess", starts=starts, top="complexity = { lines = 2 }")
    return tmp_path


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        (from_counts, "StudyReport"),
        (from_a_run, "StudyReport"),
        (from_games, "StudyReport"),
        (openings, "OpeningsReport"),
        (plan, "PlanReport"),
        (complexity, "ComplexityReport"),
    ],
)
def test_a_result_is_made_without_a_page_and_can_be_pickled(make, kind, folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("tabiya.report.page.Page.__init__", lambda *_, **__: pytest.fail("a page"))
        result = make(folder)
        copy = pickle.loads(pickle.dumps(result))
    assert type(copy) is getattr(tabiya, kind)
    assert copy.path is None
    assert copy.to_dict() == result.to_dict()
    assert all(frame.equals(result.tables[name]) for name, frame in copy.tables.items())
    assert isinstance(copy.figure(copy.figure_names[0]), Figure)


def test_words_and_tables_need_no_drawing_and_write_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tabiya.report.chart.Chart.figure", lambda _: pytest.fail("a drawing"))
    report = tabiya.report_study(COUNTS)
    assert "column 4 is the best start." in str(report)
    assert report.to_dict()["report"] is None
    assert list(tmp_path.iterdir()) == []


def test_a_figure_shows_the_tables_numbers():
    report = tabiya.report_study(COUNTS)
    name = next(name for name in report.figure_names if name.startswith("scores"))
    wins = report.figure(name).axes[0].lines[-1].get_xdata()
    assert list(wins) == pytest.approx(list(report.to_frame().win_rate))
    with pytest.raises(tabiya.InputError, match=name):
        report.figure(name[:-1])


def test_a_result_outlives_its_run_and_can_be_saved_later(run, tmp_path):
    stored = pickle.dumps(run(20, **connect_four(HYPOTHESIS)))
    page = (tmp_path / "run/report.html").read_bytes()
    (tmp_path / "run").rename(tmp_path / "gone")
    assert pickle.loads(stored).save(tmp_path / "later").path.read_bytes() == page
