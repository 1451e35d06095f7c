"""A chess.com user's games, as a stream of PGN."""

import json
import re
from collections.abc import Iterator
from datetime import date
from typing import Any

import httpx

from tabiya.games.download.names import CHESS_COM_USER
from tabiya.games.filters import GameFilter
from tabiya.runtime.download import Downloader, NotFoundError, ServerError
from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.progress import note

SERVER = "https://api.chess.com"

_ARCHIVE = re.compile(r"/([0-9]{4})/([0-9]{2})/?\Z")


def user_games(
    downloader: Downloader, name: str, keep: GameFilter, missing_months: list[str]
) -> Iterator[bytes]:
    """Stream the monthly archives, newest first. Add those that fail to `missing_months`."""
    user = CHESS_COM_USER.read(name)
    games = f"/pub/player/{user.lower()}/games"
    try:
        archives = _json_list(downloader, f"{games}/archives", "archives", str)
    except NotFoundError as error:
        raise InputError(f'chess.com has no user "{user}". Check the spelling.') from error
    except ServerError as error:
        raise TabiyaError(
            f'chess.com keeps failing to list the games of "{user}". Try again later.'
        ) from error
    # Only the month is taken from each address, so every request goes to the same server.
    listed = {f"{match[1]}-{match[2]}" for match in map(_ARCHIVE.search, archives) if match}
    # No month after `until` is passed over: a daily game is filed under the month it ended in.
    first = (keep.since or date.min).isoformat()[:7]
    months = sorted((month for month in listed if month >= first), reverse=True)
    for month in months:
        try:
            archive = _json_list(downloader, f"{games}/{month.replace('-', '/')}", "games", dict)
        except (NotFoundError, ServerError):
            note(f"chess.com does not send {month}. Going on without it.")
            missing_months.append(month)
            continue
        # Bughouse games come without PGN.
        yield "".join(f"{g['pgn'].strip()}\n\n" for g in archive[::-1] if g.get("pgn")).encode()
    if months and missing_months == months:
        raise TabiyaError(f'chess.com sent none of the months of "{user}". Try again later.')


def _is_internal_error(response: httpx.Response) -> bool:
    """chess.com answers 404 for its own faults too, and only the message tells them apart."""
    return b"internal error" in response.read().lower()


def _json_list(downloader: Downloader, path: str, key: str, kind: type) -> list[Any]:
    try:
        items = json.loads(downloader.read(path, _is_internal_error) or b"{}").get(key, [])
        if not all(isinstance(item, kind) for item in items):
            raise TypeError(f"not a list of {kind}")
    except (ValueError, AttributeError, TypeError) as error:
        raise TabiyaError(
            f"{downloader.server}{path}: the reply is not the list of {key} that it should be. "
            "Try again later."
        ) from error
    return list(items)
