"""Start, resume or extend a training run."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from tabiya.play.starts import Opening
from tabiya.runtime.errors import InputError, check_choice, check_count
from tabiya.runtime.extras import require
from tabiya.runtime.files import PathName, make_folder, sole_writer
from tabiya.runtime.hardware import available_cores
from tabiya.runtime.progress import duration, note
from tabiya.runtime.words import counted
from tabiya.study.design.spec_file import load_spec
from tabiya.zero.recipe import PRESETS
from tabiya.zero.run_folder import STATE_FILE, Design, Game, Record, Unit, check_unused

if TYPE_CHECKING:
    from tabiya.report.result import Report

DEFAULT_MINUTES = 30


def train_zero(
    out: PathName,
    *,
    minutes: float | None = None,
    games: int | None = None,
    preset: str | None = None,
    game: Game | None = None,
    starts: PathName | None = None,
    seed: int | None = None,
    match_games: int = 20,
    device: str | None = None,
    workers: int | None = None,
    cluster: str | None = None,
) -> "Report":
    """Train by self-play until the run in `out` has lasted `minutes`, or has played `games`.

    With neither, that is the run's last goal, or else 30 minutes. Games begin from random
    handicaps, or from the spec or preset `starts`. Called again it resumes, and with a larger goal
    it goes on. It uses a GPU if there is one, or the PyTorch `device` that is named.
    With a `cluster`, its workers play, and this machine learns.
    The report then plays `match_games` against each opponent, which takes a few minutes more.
    """
    from tabiya.zero.report import check_match_size, report_zero  # Here, as it is slow to load.

    check_count("games", games)
    check_count("workers", workers)
    check_match_size(match_games)
    if minutes is not None and not 0 < minutes < math.inf:
        raise InputError(f"minutes must be more than 0, not {minutes}.")
    wishes = {"preset": preset, "game": game, "seed": seed}
    given: dict[str, object] = {key: value for key, value in wishes.items() if value is not None}
    _check_design(given)
    given |= _from_spec(starts, game) if starts else {}
    require("train")
    from tabiya.training.device import choose_device
    from tabiya.zero.rounds import Training

    folder, chosen = Path(out), choose_device(device)
    limits: dict[Unit, float | None] = {"seconds": minutes and 60 * minutes, "games": games}
    with sole_writer(make_folder(folder)):
        record = _resumed(folder, given) if (folder / STATE_FILE).exists() else _new(folder, given)
        goal = {unit: limit for unit, limit in limits.items() if limit} or record.goal
        record = record.model_copy(update={"goal": goal or {"seconds": 60 * DEFAULT_MINUTES}})
        training = Training(folder, record, workers or available_cores(), chosen)
        try:
            if record.is_finished:
                note("That reaches its goal. To go on, give more --minutes or --games.")
            else:
                training.run(cluster)
        except KeyboardInterrupt:
            note("Stopped. All but the last round is kept, and the same command goes on.")
            raise
    return report_zero(folder, games=match_games, workers=workers, cluster=cluster)


def _from_spec(name: PathName, game: Game | None) -> dict[str, object]:
    spec = load_spec(name).spec
    played: Game = "connect4" if spec.rules.game == "connect4" else "chess"
    if game not in (None, played):
        raise InputError(f"{name}: its starts are for {played}, not {game}. Leave --game out.")
    lines = [line for start in spec.starts for line in start.lines]
    lines += [line.mirrored() for s in spec.starts if s.both_colours for line in s.lines]
    return {"game": played, "starts": list(dict.fromkeys(lines))}


def _check_design(given: dict[str, object]) -> None:
    for key, choices in (("preset", list(PRESETS)), ("game", get_args(Game))):
        if key in given:
            check_choice(key, str(given[key]), choices)
    if type(seed := given.get("seed", 0)) is not int or not 0 <= seed < 2**63:
        raise InputError(f"seed must be a whole number from 0, not {seed!r}.")


def _new(folder: Path, given: dict[str, object]) -> Record:
    check_unused(folder)
    starts = [Opening("")] if given.get("game") == "connect4" else []
    usual = {"game": "chess", "preset": "default", "seed": 0, "starts": starts}
    design = Design.model_validate(usual | given)
    return Record(design=design, recipe=PRESETS[design.preset])


def _resumed(folder: Path, given: dict[str, object]) -> Record:
    record = Record.read(folder)
    for key, value in given.items():
        if (stored := getattr(record.design, key)) != value:
            was = "other starts" if key == "starts" else f"the {key} {stored}"
            raise InputError(
                f"{folder} holds a run with {was}. Leave --{key} out to go on with it, "
                "or give another --out."
            )
    played = counted(record.total("games"), "game")
    note(f"This run has played {played} in {duration(record.total('seconds'))}.")
    return record
