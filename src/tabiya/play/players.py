"""Players: a spec checked against its real engine or network."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tabiya.engines.find import Program, fingerprint, locate
from tabiya.engines.process import EngineError
from tabiya.engines.skill import CANDIDATES, Skill
from tabiya.engines.uci import Engine
from tabiya.nets.store import find_network
from tabiya.play.settings import PlayerSpec
from tabiya.runtime.errors import InputError, errors_at
from tabiya.runtime.files import existing_file, sha256_of
from tabiya.runtime.needs import Fixture, Need, Parcel

NETWORK_OPTIONS = ("EvalFile", "EvalFileSmall", "WeightsFile")
STRENGTH_OPTIONS = ("UCI_LimitStrength", "UCI_Elo", "Skill Level")


@dataclass(frozen=True)
class Player:
    """All that a worker needs to seat a player. A bot has no command; a network's is its file."""

    name: str
    spec: PlayerSpec
    command: tuple[str, ...] = ()
    engine_name: str = ""
    fingerprint: str = ""
    threads: int = 1
    options: Mapping[str, str] = field(default_factory=dict)  # As sent, the limiter's included.
    skill: Skill | None = None
    opening_options: Mapping[str, str] = field(default_factory=dict)  # While it opens at random.

    @property
    def why_not_repeatable(self) -> str | None:
        """Say why a seed does not fix this player's moves, or give None if it does."""
        if self.spec.movetime_ms or self.spec.clock:
            return "searches by time"
        if self.threads > 1:
            return "searches with several threads"
        if self.options.get("UCI_LimitStrength") == "true" or "Skill Level" in self.options:
            return "uses the engine's own limiter, which cannot be seeded"
        return None


def prepare_player(
    name: str, spec: PlayerSpec, folder: Path = Path(), game: str = "chess"
) -> Player:
    """Start the engine once, to refuse before any game whatever it would ignore or die of."""
    if spec.net:
        with errors_at(f"players.{name}.net"):
            return _network_player(name, spec, find_network(spec.net, folder), game)
    if spec.engine is None:
        return Player(name, spec)
    with errors_at(f"players.{name}.engine"):
        command = locate(spec.engine, folder)
    try:
        with Engine(command, spec.timeout_s or 0) as engine:
            with errors_at(f"players.{name}.options"):
                options = _checked_options(engine, spec, folder)
            if game == "chess960":
                with errors_at(f"players.{name}.engine cannot play Chess960"):
                    options[engine.option("UCI_Chess960").name] = "true"
            with errors_at(f"players.{name}.elo"):
                strength, skill = _strength(engine, spec, options)
            options |= strength
            with errors_at(f"players.{name}.random_opening"):
                best = spec.random_opening and spec.random_opening.best
                opening_options = options | (_at_least_lines(engine, options, best) if best else {})
            engine.new_game(options)
    except EngineError as error:
        raise InputError(
            f"players.{name}.engine: {command[0]} does not work as a UCI engine: it {error}"
        ) from error
    threads = _whole_setting(engine, options, "Threads")
    digest = fingerprint(command, map(Path, _network_files(options)))
    return Player(
        name, spec, command, engine.name, digest, threads, options, skill, opening_options
    )


def needs_of(players: Iterable[Player]) -> Iterator[Need]:
    """Networks travel to a cluster's workers. Engines must be installed there."""
    files, engines = set[str](), dict[tuple[str, ...], Player]()
    for player in players:
        files.update(player.command if player.spec.net else _network_files(player.options))
        engines |= {player.command: player} if player.spec.engine else {}
        for name in player.options.keys() - NETWORK_OPTIONS:
            places = [each for each in player.options[name].split(os.pathsep) if not each.isalnum()]
            yield from map(Fixture, filter(os.path.exists, places))
    yield from map(Parcel.of, files)
    for command, player in engines.items():
        yield Program.of(player.spec.engine or command, command, player.engine_name)


def _network_files(options: Mapping[str, str]) -> list[str]:
    return [options[key] for key in NETWORK_OPTIONS if existing_file(options.get(key, ""))]


def _network_player(name: str, spec: PlayerSpec, path: Path, game: str) -> Player:
    from tabiya.nets.boards import CHESS, CONNECT_FOUR, GAME_NAMES  # Here, as they load Numba.
    from tabiya.nets.network import load_network

    known, wanted = load_network(path).game, CONNECT_FOUR if game == "connect4" else CHESS
    if known != wanted:
        raise InputError(f"it plays {GAME_NAMES[known]}, not {GAME_NAMES[wanted]}. Name another.")
    digest = sha256_of(path)
    return Player(name, spec, (str(path),), f"network {digest[:12]}", digest)


def _checked_options(engine: Engine, spec: PlayerSpec, folder: Path) -> dict[str, str]:
    options = {}
    for name, value in spec.options.items():
        option = engine.option(name)
        text = option.text_for(value)
        if option.name in NETWORK_OPTIONS:
            text = str(existing_file(text, folder) or text)
        if option.name in options:
            raise InputError(f"{option.name} is set twice. Remove one.")
        if spec.elo is not None and option.name in STRENGTH_OPTIONS:
            raise InputError(f"elo already sets the strength. Remove {option.name} or elo.")
        if spec.elo is not None and option.name == "SyzygyPath":
            raise InputError("tablebases upset a limited engine's choice. Remove SyzygyPath.")
        options[option.name] = text
    if "UCI_Chess960" in options:
        raise InputError('remove UCI_Chess960. For Chess960, set game = "chess960" under [rules].')
    if "UCI_Elo" in options and options.get("UCI_LimitStrength") != "true":
        raise InputError("UCI_Elo alone would be ignored. Give the player an elo instead.")
    return options


def _strength(
    engine: Engine, spec: PlayerSpec, options: Mapping[str, str]
) -> tuple[dict[str, str], Skill | None]:
    """Give the options that the limiter needs, and the chooser if it is the seeded one."""
    if spec.elo is None:
        return {}, None
    if spec.limiter == "native":
        switch, dial = engine.option("UCI_LimitStrength"), engine.option("UCI_Elo")
        return {switch.name: "true", dial.name: dial.text_for(spec.elo)}, None
    skill = Skill.imitating(engine.name, spec.elo)
    return _at_least_lines(engine, options, CANDIDATES), skill


def _at_least_lines(engine: Engine, options: Mapping[str, str], count: int) -> dict[str, str]:
    lines = engine.option("MultiPV")
    return {lines.name: lines.text_for(max(count, _whole_setting(engine, options, lines.name)))}


def _whole_setting(engine: Engine, options: Mapping[str, str], name: str) -> int:
    option = engine.options.get(name.casefold())
    text = options.get(option.name, option.default) if option else ""
    return max(1, int(text)) if text.isdecimal() else 1
