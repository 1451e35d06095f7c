"""Show a library's games under the time control that a user gives, in place of their own."""

from tabiya.games.time_controls import TimeControl


def under_control(view: str, given: TimeControl) -> str:
    """Wrap the SQL of the view `games`. A game that has the given control stays as it is."""
    readings = [given, given.in_minutes()] if given.is_ambiguous else [given]
    agrees = " OR ".join(
        f"(base_s = {each.base_s} AND increment_s = {each.increment_s})" for each in readings
    )
    is_sure = "base_s IS NOT NULL AND NOT control_ambiguous AND NOT control_inferred"
    changes = {
        "speed": f"'{given.speed}'",
        "base_s": f"{given.base_s}::DOUBLE",
        "increment_s": f"{given.increment_s}::DOUBLE",
        "control_ambiguous": str(given.is_ambiguous),
        # Clocks from another control would read as time trouble.
        "clocks_s": f"CASE WHEN NOT ({is_sure}) THEN clocks_s END",
    }
    replaced = ", ".join(
        f"CASE WHEN NOT control_ambiguous AND ({agrees}) THEN {name} ELSE {value} END AS {name}"
        for name, value in changes.items()
    )
    return f"SELECT * REPLACE ({replaced}, false AS control_inferred) FROM ({view})"
