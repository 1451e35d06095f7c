"""Order games in time, so that a split between two dates leaves every event whole.

An event is a run of games with one name and numbered rounds. So "Rated Rapid game" is none, and
each year's Hastings is its own.
"""

from collections.abc import Sequence

from tabiya.games.library.reader import Library, quoted

LONGEST_PAUSE_DAYS = 60  # After a longer one, the same name is another event.

_DAY = "coalesce(coalesce(date, make_date(year, 1, 1)) - DATE '0001-01-01', 0)::BIGINT"
# A sort key in SQL: the date, and then the game's place in the library. Undated games come first.
WHEN = f"(({_DAY} << 40) + game)"


def when_by_event(library: Library, cuts: Sequence[int]) -> str:
    """Write a `WHEN` in which an event that straddles a cut lies wholly at its first game."""
    straddles = " OR ".join(f"(first <= {cut} AND last > {cut})" for cut in cuts)
    events = library.read(
        f"""WITH days AS (
            SELECT event, {_DAY} AS day, min({WHEN}) AS first, max({WHEN}) AS last,
                bool_or(regexp_matches(tags['Round'], '[0-9]')) AS has_rounds
            FROM games WHERE event NOT IN ('', '?') GROUP BY event, day
        ), pauses AS (
            SELECT *, day - lag(day, 1, day) OVER by_day AS pause FROM days
            WINDOW by_day AS (PARTITION BY event ORDER BY day)
        ), editions AS (
            SELECT *, sum((pause > {LONGEST_PAUSE_DAYS})::INTEGER) OVER by_day AS edition
            FROM pauses WINDOW by_day AS (PARTITION BY event ORDER BY day)
        )
        FROM (
            SELECT event, min(first) AS first, max(last) AS last FROM editions
            GROUP BY event, edition HAVING bool_or(has_rounds)
        ) WHERE {straddles} ORDER BY first"""
    )
    cases = [
        f"WHEN event = {quoted(event)} AND {WHEN} BETWEEN {first} AND {last} THEN {first}"
        for event, first, last in zip(*events.to_pydict().values(), strict=True)
    ]
    return f"(CASE {' '.join(cases)} ELSE {WHEN} END)" if cases else WHEN
