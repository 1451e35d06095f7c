"""What Lichess offers, each as a stream of PGN: months, users, tournaments and broadcasts."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, time
from typing import Any

import httpx

from tabiya.games.download import names
from tabiya.games.filters import GameFilter
from tabiya.games.pgn.limits import MAX_UNBROKEN_BYTES
from tabiya.runtime.download import Downloader, NotFoundError, RemoteFile
from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.parameters import parameter
from tabiya.runtime.progress import note

SERVER = "https://lichess.org"
DATABASE_SERVER = "https://database.lichess.org"
TOKEN_VARIABLE = "LICHESS_TOKEN"

_ANNOTATIONS = {"clocks": "true", "evals": "true", "opening": "true"}  # All are off by default.
_EARLIEST_MS = 1_356_998_400_070  # The API refuses an earlier time.
_BETWEEN_GAMES = re.compile(rb"(?<=\n)(?=\[Event )")
_SITE = re.compile(rb'\[Site "([^"]*)"\]')
_STARTED = re.compile(rb'\[UTCDate "(\d{4}\.\d\d\.\d\d)"\]\s*\[UTCTime "(\d\d:\d\d:\d\d)"\]')
_MONTH = re.compile(r"([0-9]{4})-(0[1-9]|1[0-2])")


def token_for(server: str) -> str | None:
    """Give the user's token, if there is one, for Lichess's own server and for no other."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not token or server.rstrip("/") != SERVER:
        return None
    if not re.fullmatch(r"[!-~]+", token):  # httpx's own error would quote it.
        raise InputError(f"{TOKEN_VARIABLE} must be one word of plain ASCII. Correct or unset it.")
    return token


def month_file(downloader: Downloader, month: str) -> RemoteFile:
    """Find a month's dump of rated standard games, and its published checksum."""
    if not _MONTH.fullmatch(month):
        raise InputError(f'"{month}" is not a month. Write it as 2024-03.')
    name = f"lichess_db_standard_rated_{month}.pgn.zst"
    try:
        file = RemoteFile(downloader, f"/standard/{name}")
    except NotFoundError as error:
        raise InputError(
            f"Lichess has no games for {month}. Its months begin with 2013-01, "
            "and each appears some days after it ends."
        ) from error
    file.sha256 = _published_sha256(downloader, name)
    if not file.sha256:
        note(f"{downloader.server} gave no SHA-256 for {month}, so it cannot be checked.")
    return file


def user_games(downloader: Downloader, name: str, keep: GameFilter) -> Iterator[bytes]:
    """Stream a user's games, newest first. They come slowly, so the server filters what it can."""
    user = names.LICHESS_USER.read(name)
    query: dict[str, Any] = dict(_ANNOTATIONS)
    if keep.since:
        query["since"] = max(_milliseconds(datetime.combine(keep.since, time.min)), _EARLIEST_MS)
    if keep.until:
        query["until"] = max(_milliseconds(datetime.combine(keep.until, time.max)), _EARLIEST_MS)
    if keep.has_evals:
        query["analysed"] = "true"
    if keep.speeds:
        # Lichess files Chess960 apart from the speeds, so our own filter must sort those games.
        speeds = (speed.replace("ultrabullet", "ultraBullet") for speed in keep.speeds)
        query["perfType"] = ",".join([*speeds, "chess960"])
    try:
        yield from _games(downloader, f"/api/games/user/{user}", query, True)
    except NotFoundError as error:
        raise _not_found(f'user "{user}", or the account is closed', "the spelling") from error


def tournament_games(downloader: Downloader, name: str, keep: GameFilter) -> Iterator[bytes]:
    """Stream the games of an arena or a Swiss event, whose ids look alike."""
    if "/broadcast/" in name:
        raise InputError(f"{name} is a broadcast. Download it as lichess-broadcast.")
    event = names.LICHESS_TOURNAMENT.read(name)
    for kind in ("tournament", "swiss"):
        with suppress(NotFoundError):
            yield from _games(downloader, f"/api/{kind}/{event}/games", dict(_ANNOTATIONS), False)
            return
    raise _not_found(f'arena or Swiss tournament "{event}"', "the id that ends its address")


def broadcast_games(downloader: Downloader, name: str, keep: GameFilter) -> Iterator[bytes]:
    """Fetch a broadcast's round or its whole tournament, whose ids look alike.

    It comes in one piece, as games in progress may change between two tries.
    """
    round_id = names.BROADCAST_ROUND.find(name)
    tournament_id = names.BROADCAST_TOURNAMENT.find(name)
    event = round_id or names.BROADCAST_TOURNAMENT.read(name)
    paths = [f"round/{event}"] * bool(round_id) + [event] * bool(tournament_id)
    for path in paths:
        with suppress(NotFoundError):
            pgn = downloader.read(f"/api/broadcast/{path}.pgn")
            if pgn.lstrip()[:1] not in (b"", b"["):
                raise _not_pgn(downloader.server)
            yield pgn if pgn.strip() else b""
            return
    raise _not_found(f'broadcast round or tournament "{event}"', "the id that ends its address")


def _not_pgn(address: httpx.URL | str) -> TabiyaError:
    return TabiyaError(f"{address}: the reply is not PGN. Try again later.")


def _not_found(what: str, to_check: str) -> InputError:
    return InputError(
        f"Lichess has no {what}. Check {to_check}. It gives the same answer to a program that it "
        f"cannot identify: if the name is right, add {parameter('contact')} with your email "
        f"address, or set {TOKEN_VARIABLE} to a token from {SERVER}/account/oauth/token"
    )


def _published_sha256(downloader: Downloader, name: str) -> str | None:
    try:
        listing = downloader.read("/standard/sha256sums.txt").decode(errors="replace")
    except TabiyaError:  # A mirror may have the months alone.
        return None
    line = re.search(rf"^([0-9a-f]{{64}}) [ *]{re.escape(name)}\s*$", listing, re.MULTILINE)
    return line[1] if line else None


def _milliseconds(moment: datetime) -> int:
    return int(moment.replace(tzinfo=UTC).timestamp() * 1000)


def _games(
    downloader: Downloader, path: str, query: dict[str, Any], takes_until: bool
) -> Iterator[bytes]:
    """Yield each game once and whole, however often the connection is cut."""
    seen: set[bytes] = set()

    def attempt() -> Iterator[bytes]:
        with downloader.get(path, query, {"Accept": "application/x-chess-pgn"}) as response:
            for game in _whole_games(response):
                if (site := _SITE.search(game)) is None:
                    raise _not_pgn(response.url)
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
            raise _not_pgn(response.url)
    if unfinished.strip():
        yield unfinished
