"""Run a study, from its spec to its report."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomli_w

from tabiya.play.players import Player
from tabiya.runtime.errors import InputError, check_count, errors_at
from tabiya.runtime.files import PathName, make_folder, read_text, sole_writer, write_text
from tabiya.runtime.progress import note
from tabiya.study.design.limits import MAX_GAMES_PER_CELL
from tabiya.study.design.protocol import MAX_PROTOCOL_BYTES, PROTOCOL_FILE, Protocol
from tabiya.study.design.spec import Spec
from tabiya.study.design.spec_file import SpecFile, load_spec, parse_spec
from tabiya.study.runs.runner import engine_names, play_study, pool_for, prepare_players

if TYPE_CHECKING:
    from tabiya.report.result import Report


def run_study(
    spec: PathName,
    out: PathName,
    *,
    games_per_cell: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    protocol: PathName | None = None,
) -> "Report":
    """Play the study in a file or a preset, and write its records, games and report to `out`.

    Called again, it resumes; with a larger `games_per_cell`, it extends the run. A `protocol` is
    copied to `out`, and the run is held to any protocol there. With the address of a Dask
    `cluster`, its workers play the games.
    """
    check_count("games_per_cell", games_per_cell, MAX_GAMES_PER_CELL)
    return _run_spec(load_spec(spec), Path(out), games_per_cell, workers, cluster, protocol)


def run_document(
    document: dict[str, Any], name: str, out: PathName, workers: int | None, cluster: str | None
) -> "Report":
    """Run a spec that a command made from its arguments. Its errors begin with `name`."""
    text = tomli_w.dumps(document)
    with errors_at(name):
        file = SpecFile(parse_spec(text), text, Path(name))
    return _run_spec(file, Path(out), None, workers, cluster)


def _run_spec(
    file: SpecFile,
    out: Path,
    games_per_cell: int | None,
    workers: int | None,
    cluster: str | None,
    protocol: PathName | None = None,
) -> "Report":
    check_count("workers", workers)
    players, size = prepare_players(file), games_per_cell or file.spec.games_per_cell
    with sole_writer(make_folder(out)):
        if protocol:
            _adopt(Path(protocol), out / PROTOCOL_FILE)
        if (out / PROTOCOL_FILE).exists():
            _warn_of_departures(out / PROTOCOL_FILE, file.spec, size, players)
        with pool_for(players, workers, cluster) as pool:
            play_study(file, players, out, size, pool)
        # The statistics take seconds to import, which neither games nor errors should wait for.
        from tabiya.study.report import report_study

        return report_study(out, out)


def _adopt(protocol: Path, copy: Path) -> None:
    protocol = protocol / PROTOCOL_FILE if protocol.is_dir() else protocol
    _, digest = Protocol.read(protocol)
    if not copy.exists():
        write_text(copy, read_text(protocol, MAX_PROTOCOL_BYTES))
    elif Protocol.read(copy)[1] != digest:
        raise InputError(
            f"{copy} is another protocol. Leave --protocol out, or give another --out."
        )


def _warn_of_departures(path: Path, spec: Spec, size: int, players: dict[str, Player]) -> None:
    if departures := Protocol.read(path)[0].departures(spec, size, engine_names(players)):
        listed = "".join(f"\n  {departure}" for departure in departures)
        note(f"Note: this run departs from {path}, so its tests will be exploratory:{listed}")


def demo(out: PathName = "tabiya-demo", *, workers: int | None = None) -> "Report":
    """Run a study of 1,000 Stockfish games, which takes a little over a minute on two cores."""
    return run_study(Path(__file__).with_name("specs") / "demo.toml", out, workers=workers)
