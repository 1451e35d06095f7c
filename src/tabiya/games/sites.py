"""What Lichess and chess.com offer, each as a stream of PGN."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from typing import Any

import httpx

from tabiya.games.filters import GameFilter
from tabiya.games.limits import MAX_UNBROKEN_BYTES
from tabiya.runtime.download import Downloader, NotFoundError, RemoteFile
from tabiya.runtime.errors import InputError, TabiyaError

LICHESS = "https://lichess.org"
LICHESS_DATABASE = "https://database.lichess.org"
CHESS_COM = "https://api.chess.com"

_ANNOTATIONS = {"clocks": "true", "evals": "true", "opening": "true"}  # All are off by default.
_EARLIEST_MS = 1_356_998_400_070  # The API refuses an earlier time.
_BETWEEN_GAMES = re.compile(rb"(?<=\n)(?=\[Event )")
_SITE = re.compile(rb'\[Site "([^"]*)"\]')
_STARTED = re.compile(rb'\[UTCDate "(\d{4}\.\d\d\.\d\d)"\]\s*\[UTCTime "(\d\d:\d\d:\d\d)"\]')
_MONTH = re.compile(r"([0-9]{4})-(0[1-9]|1[0-2])")
_ARCHIVE = re.compile(r"/([0-9]{4})/([0-9]{2})/?\Z")


def lichess_month(downloader: Downloader, month: str) -> RemoteFile:
    """Find a month's dump of rated standard games."""
    if not _MONTH.fullmatch(month):
        raise InputError(f'"{month}" is not a month. Write it as 2024-03.')
    try:
        return RemoteFile(downloader, f"/standard/lichess_db_standard_rated_{month}.pgn.zst")
    except NotFoundError as error:
        raise InputError(
            f"Lichess has no games for {month}. Its months begin with 2013-01, "
            "and each appears some days after it ends."
        ) from error


def lichess_user(downloader: Downloader, name: str, keep: GameFilter) -> Iterator[bytes]:
    """Stream a user's games, newest first. They come slowly, so the server filters what it can."""
    query: dict[str, Any] = dict(_ANNOTATIONS)
    if keep.since:
        query["since"] = max(_milliseconds(datetime.combine(keep.since, time.min)), _EARLIEST_MS)
    if keep.until:
        query["until"] = max(_milliseconds(datetime.combine(keep.until, time.max)), _EARLIEST_MS)
    if keep.has_evals:
        query["analysed"] = "true"
    try:
        yield from _lichess_games(downloader, f"/api/games/user/{_checked(name)}", query, True)
    except NotFoundError as error:
        raise InputError(f'Lichess has no user "{name}". Check the spelling.') from error


def lichess_tournament(downloader: Downloader, name: str, keep: GameFilter) -> Iterator[bytes]:
    """Stream the games of an arena or a Swiss event, whose ids look alike."""
    for kind in ("tournament", "swiss"):
        try:
            path = f"/api/{kind}/{_checked(name)}/games"
            yield from _lichess_games(downloader, path, dict(_ANNOTATIONS), False)
            return
        except NotFoundError:
            continue
    raise InputError(
        f'Lichess has no arena or Swiss tournament "{name}". Give the id that ends its address.'
    )


def chess_com_user(downloader: Downloader, name: str, keep: GameFilter) -> Iterator[bytes]:
    """Stream a user's games from the monthly archives, newest first."""
    games = f"/pub/player/{_checked(name).lower()}/games"
    try:
        archives = _json_list(downloader, f"{games}/archives", "archives", str)
    except NotFoundError as error:
        raise InputError(f'chess.com has no user "{name}". Check the spelling.') from error
    # Only the month is taken from each address, so every request goes to the same server.
    months = {(int(match[1]), int(match[2])) for match in map(_ARCHIVE.search, archives) if match}
    since = keep.since or date.min
    for year, month in sorted(months, reverse=True):
        # No month after `until` is passed over: a daily game is filed under the month it ended in.
        if (year, month) >= (since.year, since.month):
            archive = _json_list(downloader, f"{games}/{year}/{month:02}", "games", dict)
            # Bughouse games come without PGN.
            yield "".join(f"{g['pgn'].strip()}\n\n" for g in archive[::-1] if g.get("pgn")).encode()


def _checked(name: str) -> str:
    """Take a name or an id, alone or as the end of its page's address."""
    last = name.strip().rstrip("/").rpartition("/")[2] if "://" in name else name.strip()
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", last):
        raise InputError(f'"{name}" is not a name or an id, which has letters, digits, _ and -.')
    return last


def _milliseconds(moment: datetime) -> int:
    return int(moment.replace(tzinfo=UTC).timestamp() * 1000)


def _json_list(downloader: Downloader, path: str, key: str, kind: type) -> list[Any]:
    try:
        items = json.loads(downloader.read(path) or b"{}").get(key, [])
        if not all(isinstance(item, kind) for item in items):
            raise TypeError(f"not a list of {kind}")
    except (ValueError, AttributeError, TypeError) as error:
        raise TabiyaError(
            f"{downloader.server}{path}: the reply is not the list of {key} that it should be. "
            "Try again later."
        ) from error
    return list(items)


def _lichess_games(
    downloader: Downloader, path: str, query: dict[str, Any], takes_until: bool
) -> Iterator[bytes]:
    """Yield each game once and whole, however often the connection is cut."""
    seen: set[bytes] = set()

    def attempt() -> Iterator[bytes]:
        with downloader.get(path, query, {"Accept": "application/x-chess-pgn"}) as response:
            for game in _whole_games(response):
                if (site := _SITE.search(game)) is None:
                    raise TabiyaError(f"{response.url}: the reply is not PGN. Try again later.")
                if site[1] in seen:
                    continue
                seen.add(site[1])
                if takes_until and (started := _STARTED.search(game)):
                    stamp = b" ".join(started.groups()).decode()
                    moment = datetime.strptime(stamp, "%Y.%m.%d %H:%M:%S")
                    query["until"] = _milliseconds(moment) + 1000  # The tags drop the fraction.
                yield game

    return downloader.persisting(attempt)


def _whole_games(response: httpx.Response) -> Iterator[bytes]:
    unfinished = b""
    for block in response.iter_bytes():
        *games, unfinished = _BETWEEN_GAMES.split(unfinished + block)
        yield from (game for game in games if game.strip())
        if len(unfinished) > MAX_UNBROKEN_BYTES:
            raise TabiyaError(f"{response.url}: the reply is not PGN. Try again later.")
    if unfinished.strip():
        yield unfinished
