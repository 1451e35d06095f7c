"""No command replaces a file that is not its own, and each says so before it does any work."""

import shutil

import pytest
from helpers import DATA, connect_four, write_spec
from people import TOURNAMENT

import tabiya
from tabiya import InputError

pytestmark = pytest.mark.usefixtures("no_figures")

# The input does not exist, so an error about the folder shows that it was checked first.
COMMANDS = {
    "games": lambda out: tabiya.screen_games("absent.pgn", out),
    "features": lambda out: tabiya.review_game("absent.pgn", out),
    "reference": lambda out: tabiya.calibrate_screen("absent.pgn", out),
    "roc": lambda out: tabiya.benchmark_screen("absent.pgn", out),
    "plies": lambda out: tabiya.forecast_games("absent.pgn", out),
    "confusion": lambda out: tabiya.evaluate_forecast("absent.pgn", out),
    "judge": lambda out: tabiya.train_forecast("absent.pgn", out),
    "decisions": lambda out: tabiya.compare_moves("absent.pgn", out),
    "moves": lambda out: tabiya.predict_moves("absent.pgn", out),
    "parameters": lambda out: tabiya.train_moves("absent.pgn", out),
    "lengths": lambda out: tabiya.compare_openings("absent.pgn", out),
    "skills": lambda out: tabiya.report_player("absent.pgn", out),
    "lines": lambda out: tabiya.prepare_for_opponent("absent.pgn", out),
    "cells": lambda out: tabiya.report_study("absent.csv", out),
    "power": lambda out: tabiya.plan_study("absent.toml", out),
    "complexity": lambda out: tabiya.measure_complexity("first-moves", out),
    "ranks": lambda out: tabiya.run_study("connect4", out),
    "rounds": lambda out: tabiya.train_zero(out),
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def run(tmp_path):
    spec = write_spec(tmp_path, **connect_four())
    tabiya.run_study(spec, tmp_path / "run", games_per_cell=4, workers=1)
    return tmp_path / "run"


@pytest.mark.parametrize("table", COMMANDS)
def test_a_users_page_or_table_is_refused_before_the_work(table, tmp_path):
    for out, name in ((tmp_path / "a", "report.html"), (tmp_path / "b", f"tables/{table}.csv")):
        (out / "tables").mkdir(parents=True)
        (out / name).write_text("mine")
        with pytest.raises(InputError, match=f"{name} would be replaced"):
            COMMANDS[table](out)
        assert contents(out) == {out / name: b"mine"}


def test_a_users_file_of_a_models_name_is_refused(tmp_path):
    (tmp_path / "games.json").write_text("mine")
    with pytest.raises(InputError, match=r"games\.json would be replaced"):
        tabiya.calibrate_screen("absent.pgn", tmp_path)


def test_a_runs_folder_takes_only_its_own_report(run):
    before = contents(run)
    for table in sorted(COMMANDS.keys() - {"ranks"}):
        with pytest.raises(InputError, match="holds a study's run"):
            COMMANDS[table](run)
    with pytest.raises(InputError, match="holds a study's run"):
        tabiya.forecast_games(moves="e4").save(run)
    with pytest.raises(InputError, match="holds a study's run"):
        tabiya.report_study(DATA / "connect4-counts.csv").save(run)
    assert contents(run) == before
    assert tabiya.report_study(run, run).path == run / "report.html"


def test_a_runs_games_are_not_renewed_once_someone_has_annotated_them(run, tmp_path):
    (run / "games.pgn").write_text((run / "games.pgn").read_text() + "{ My notes. }")
    before = contents(run)
    with pytest.raises(InputError, match=r"games\.pgn would be replaced"):
        tabiya.run_study(tmp_path / "study.toml", run, games_per_cell=6)
    with pytest.raises(InputError, match=r"games\.pgn would be replaced"):
        tabiya.report_study(run, run)
    assert contents(run) == before


def test_a_report_does_not_replace_its_input(run, tmp_path):
    out = tabiya.report_study(run, tmp_path / "b").path.parent
    before = contents(out)
    with pytest.raises(InputError, match="is an input"):
        tabiya.report_study(out / "tables" / "cells.csv", out)
    assert contents(out) == before


def test_a_forecast_replaces_its_own_plies_and_spares_other_tables(tmp_path):
    tabiya.forecast_games(TOURNAMENT, tmp_path)
    shutil.copy(tmp_path / "tables" / "games.csv", tmp_path / "tables" / "mine.csv")
    tabiya.forecast_games(moves="e4", out=tmp_path)
    assert len((tmp_path / "tables" / "plies.csv").read_text().splitlines()) == 3
    assert (tmp_path / "tables" / "mine.csv").exists()

    (tmp_path / ".report-files").write_text("games.csv\nturning_points.csv\nskipped.csv")
    assert len(tabiya.forecast_games(moves="e4 e5", out=tmp_path).to_frame()) == 3


def test_a_forecast_that_is_stopped_leaves_the_last_one_whole(tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    tabiya.forecast_games(moves="e4", out=tmp_path)
    before = contents(tmp_path)
    monkeypatch.setattr("tabiya.report.files._write_figures", interrupt)
    with pytest.raises(KeyboardInterrupt):
        tabiya.forecast_games(TOURNAMENT, tmp_path)
    assert contents(tmp_path) == before
