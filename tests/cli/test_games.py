import json
import subprocess
import sys

from pgn_samples import site_game

PGN = site_game(1, White="=a", Date="2024.03.01", TimeControl="600") + site_game(2)


def test_import_from_standard_input_then_query(cli, tmp_path):
    options = ["--speed", "blitz,rapid", "--since", "2024-01-01", "--json"]
    done = cli("games", "import", "-", "--into", tmp_path, *options, input=PGN)
    assert (json.loads(done.stdout)["added"], json.loads(done.stdout)["filtered"]) == (1, 1)
    done = cli("games", "sql", tmp_path, "SELECT white, -plies n, moves[1] m FROM games", "--csv")
    assert (done.stdout, done.stderr) == ("white,n,m\n'=a,-2,e2e4\n", "")
    assert cli("games", "info", tmp_path).stdout.startswith("1 game and 2 plies")


def test_a_mistake_exits_with_2_and_makes_nothing(cli, tmp_path):
    done = cli("games", "import", tmp_path / "absent.pgn", "--into", tmp_path / "library")
    assert (done.returncode, "absent.pgn: no such file" in done.stderr) == (2, True)
    assert not list(tmp_path.iterdir())


def test_commands_load_only_what_they_need(tmp_path):
    (tmp_path / "x.pgn").write_text(PGN)
    script = (
        "import sys, tabiya.cli; assert not {'numpy', 'numba', 'duckdb'} & {*sys.modules};"
        "tabiya.import_games('x.pgn', 'library'); assert not {'pandas', 'chess'} & {*sys.modules}"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
