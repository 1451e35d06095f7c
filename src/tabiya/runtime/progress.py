"""Progress and notes, on standard error: a bar in a terminal, a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

LOG_EVERY_S = 10.0

_console = Console(stderr=True, markup=False, emoji=False, highlight=False)


def note(text: str) -> None:
    """Tell the user something that is not part of the answer."""
    _console.print(text, soft_wrap=True)


def duration(seconds: float) -> str:
    """Say a length of time as briefly as a person would.

    >>> duration(42.3), duration(200), duration(7500)
    ('42 s', '3 min 20 s', '2 h 5 min')
    """
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


@contextmanager
def progress(
    label: str, total: int | None, unit: str, done: int = 0
) -> Iterator[Callable[[int], None]]:
    """Show how far a job has come and the time left. Yields a function that adds to the count."""
    started = logged = time.monotonic()
    done_before = done
    live = _console.is_terminal or _console.is_jupyter

    def status() -> str:
        if total is None:
            return f"{done:,} {unit}"
        text = f"{done:,} of {total:,} {unit}"
        if not done_before < done < total:
            return text
        left = (time.monotonic() - started) * (total - done) / (done - done_before)
        return f"{text}, about {duration(left)} left"

    def advance(amount: int) -> None:
        nonlocal done, logged
        done += amount
        bar.update(task, completed=done, status=status())
        if not live and time.monotonic() - logged >= LOG_EVERY_S:
            logged = time.monotonic()
            note(f"{label}: {status()}")

    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[status]}", markup=False),
        console=_console,
        refresh_per_second=2,
        disable=not live,
    )
    task = bar.add_task(label, total=total, completed=done, status=status())
    if not live:
        note(f"{label}: {status()}")
    with bar:
        yield advance
