"""Run a study, from its spec to its report."""

from pathlib import Path
from typing import TYPE_CHECKING

from tabiya.play.players import Player
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_count, parameter, takes_numpy_numbers
from tabiya.runtime.progress import note
from tabiya.runtime.storage.files import PathName, make_folder, read_text, sole_writer, write_text
from tabiya.runtime.storage.outputs import RUN_FILE
from tabiya.study.design.limits import MAX_GAMES_PER_CELL
from tabiya.study.design.protocol import MAX_PROTOCOL_BYTES, PROTOCOL_FILE, RegisteredProtocol
from tabiya.study.design.schedule import total_games
from tabiya.study.design.spec import Spec
from tabiya.study.design.spec_file import SpecFile, load_spec
from tabiya.study.runs.records import Records
from tabiya.study.runs.runner import engine_names, play_study, players_of, pool_for

if TYPE_CHECKING:
    from tabiya.study.commands.report import StudyReport


@takes_numpy_numbers
def run_study(
    spec: PathName | Spec,
    out: PathName,
    *,
    games_per_cell: int | None = None,
    workers: int | Workers | None = None,
    cluster: str | None = None,
    protocol: PathName | None = None,
    uci_log: bool = False,
) -> "StudyReport":
    """Play a study, and write its records, its games and its report.

    Called again with the same `out`, it resumes. With a larger `games_per_cell`, it extends the
    run. A run is held to any protocol that is in its folder.

    Args:
        spec: A TOML file, the name of a preset, a `Spec`, or a run's folder, for that run's spec.
        out: The run's folder.
        games_per_cell: The games of each start under each condition, in place of the spec's.
        workers: How many worker processes to use, or a `Workers`. By default, one for each core.
        cluster: The address of a Dask scheduler, whose workers then play the games.
        protocol: A protocol from `register_study`, which is copied to `out`.
        uci_log: Whether to keep all that is said to each engine and by it, in `out/uci`.

    Returns:
        The study's report, whose frame has a row for each cell. `study_games` reads the games.

    Example:
        >>> import tabiya
        >>> report = tabiya.run_study("connect4", "my-run", games_per_cell=20)  # doctest: +SKIP
        >>> report.to_frame()[["start", "score"]]  # doctest: +SKIP
    """
    workers = Workers.of(workers, cluster)
    check_count("games_per_cell", games_per_cell, MAX_GAMES_PER_CELL)
    if isinstance(spec, Spec) or not (Path(spec) / RUN_FILE).is_file():
        return run_spec(load_spec(spec), Path(out), workers, games_per_cell, protocol, uci_log)
    with Records.open(Path(spec)) as records:
        file, size = SpecFile(records.spec, records.spec_text, Path(spec)), records.games_per_cell()
    return run_spec(file, Path(out), workers, games_per_cell or size, protocol, uci_log)


def run_spec(
    file: SpecFile,
    out: Path,
    workers: Workers,
    games_per_cell: int | None = None,
    protocol: PathName | None = None,
    uci_log: bool = False,
) -> "StudyReport":
    """Run a spec that has been read and checked."""
    players, size = players_of(file), games_per_cell or file.spec.games_per_cell
    if out.exists():  # A new folder needs no check, and so no wait for the report's imports.
        from tabiya.study.commands.report import StudyReport

        StudyReport.check_out(out)
    with sole_writer(make_folder(out)):
        if protocol:
            _copy_protocol(Path(protocol), out / PROTOCOL_FILE)
        if (out / PROTOCOL_FILE).exists():
            _warn_of_departures(out / PROTOCOL_FILE, file.spec, size, players)
        with pool_for(players, file.spec.rules, workers, total_games(file.spec, size)) as pool:
            play_study(file, players, out, size, pool, uci_log)
        # The statistics take seconds to import, which neither games nor errors should wait for.
        from tabiya.study.commands.report import report_study

        return report_study(out, out, about=file.spec.about)


def _copy_protocol(protocol: Path, copy: Path) -> None:
    protocol = protocol / PROTOCOL_FILE if protocol.is_dir() else protocol
    _, digest = RegisteredProtocol.read(protocol)
    if not copy.exists():
        write_text(copy, read_text(protocol, MAX_PROTOCOL_BYTES))
    elif RegisteredProtocol.read(copy)[1] != digest:
        raise InputError(
            f"{copy} is another protocol. Leave {parameter('protocol')} out, "
            f"or give another {parameter('out')}."
        )


def _warn_of_departures(path: Path, spec: Spec, size: int, players: dict[str, Player]) -> None:
    protocol = RegisteredProtocol.read(path)[0]
    if (
        size > protocol.games_per_cell
        and not spec.is_sequential
        and _began_with(path.parent, protocol)
    ):
        size = protocol.games_per_cell  # An extension leaves the registered games as they are.
    if departures := protocol.departures(spec, size, engine_names(players)):
        listed = "".join(f"\n  {departure}" for departure in departures)
        note(f"Note: this run departs from {path}, so its tests will be exploratory:{listed}")


def _began_with(folder: Path, protocol: RegisteredProtocol) -> bool:
    """Tell whether the folder holds a run that was first launched at the registered size."""
    if not (folder / RUN_FILE).exists():
        return False
    with Records.open(folder) as records:
        return records.launches()[0].games_per_cell == protocol.games_per_cell


@takes_numpy_numbers
def demo(
    out: PathName = defaults.DEMO_FOLDER, *, workers: int | Workers | None = None
) -> "StudyReport":
    """Run a study of 1,000 Stockfish games, which takes a little over a minute on two cores.

    Args:
        out: The run's folder.
        workers: How many worker processes to use, or a `Workers`. By default, one for each core.

    Returns:
        The study's report.

    Example:
        >>> import tabiya
        >>> print(tabiya.demo())  # doctest: +SKIP
    """
    return run_study(Path(__file__).parents[1] / "specs" / "demo.toml", out, workers=workers)
