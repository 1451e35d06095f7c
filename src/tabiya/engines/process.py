"""A child process that answers in lines of text, and that can neither block us nor outlive us."""

import math
import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal, NamedTuple, cast

from tabiya.engines.awake_clock import TICK_S, AwakeClock

ATTEMPTS = 3  # How often a game or an analysis is begun before its engine's faults stop the work.
KEPT_OUTPUT_BYTES = 1 << 20
LAST_OUTPUT_BYTES = 2000
LAST_OUTPUT_LINES = 5
READ_BYTES = 1 << 16
EXIT_GRACE_S = 0.5

FaultKind = Literal["crash", "hang", "illegal move"]


class EngineError(Exception):
    """An engine, or a function that plays, crashed, hung or made an illegal move."""

    def __init__(self, kind: FaultKind, cause: str, last_words: str = "") -> None:
        super().__init__(kind, cause, last_words)
        self.kind, self.cause, self.last_words = kind, cause, last_words

    def __str__(self) -> str:
        quoted = "".join(f"\n  | {line}" for line in self.last_words.splitlines())
        return f"{self.cause}. Its last words:{quoted}" if quoted else f"{self.cause}."


class Reply(NamedTuple):
    """All that was printed up to the end of the awaited line, and how long that took."""

    text: str
    seconds: float


class EngineProcess:
    """A running engine's pipes.

    Reads are blocking, which is fastest and works on any system. To end a read that takes too
    long, a second thread kills the engine.

    Attributes:
        log: If it is a list, each request and each reply is added to it.
    """

    def __init__(self, command: Sequence[str]) -> None:
        self.log: list[str] | None = None
        self._guard = _start_guard()
        # An engine may be a script that calls the program beside it by name, as gnuchessu does.
        path = os.pathsep.join([*os.get_exec_path(), str(Path(command[0]).absolute().parent)])
        try:
            self._child = subprocess.Popen(
                command,
                env=os.environ | {"PATH": path},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                process_group=self._guard.pid if self._guard else None,
            )
        except OSError as error:
            self._release_guard()
            raise EngineError("crash", f"could not be started: {error.strerror}") from error
        self._stdin = cast(IO[bytes], self._child.stdin)
        self._stdout = cast(IO[bytes], self._child.stdout)
        self._output = self._errors = b""
        self._clock = AwakeClock()
        self._deadline = math.inf
        self._overdue = False
        self._closed = threading.Event()
        self._drainer = threading.Thread(target=self._drain_errors, daemon=True)
        self._drainer.start()
        threading.Thread(target=self._enforce_deadline, daemon=True).start()

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    def ask(self, request: str, awaited: re.Pattern[bytes], timeout_s: float) -> Reply:
        """Send `request`, and read until `awaited` matches a line with the newline before it."""
        started = self._clock.now()
        self._deadline = started + timeout_s
        self._output = b"\n"
        # If the engine is gone, the read below finds out why.
        with suppress(OSError):
            self._stdin.write(f"{request}\n".encode())
        while chunk := self._stdout.read(READ_BYTES):
            kept = self._output[-KEPT_OUTPUT_BYTES:]
            self._output = kept + chunk
            if (found := awaited.search(self._output, kept.rfind(b"\n"))) and not self._overdue:
                self._deadline = math.inf
                text = self._output[1 : found.end()].decode(errors="replace")
                reply = Reply(text, self._clock.now() - started)
                self._write_log(request, *reply)
                return reply
        self._write_log(
            request, self._output[1:].decode(errors="replace"), self._clock.now() - started
        )
        raise self._missing_reply_error(request.splitlines()[-1], timeout_s)

    def fault(self, kind: FaultKind, cause: str) -> EngineError:
        """Stop the engine, so that nothing it says later is taken for an answer."""
        self.close()
        return EngineError(kind, cause, _last_lines(self._output) + _last_lines(self._errors))

    def close(self) -> None:
        """Ask the engine to quit, and kill it and its children if it does not."""
        if self.closed:
            return
        self._deadline = self._clock.now() + EXIT_GRACE_S
        with suppress(OSError), self._stdin:
            self._stdin.write(b"quit\n")
        self._child.wait()
        self._closed.set()
        self._release_guard()
        self._drainer.join(EXIT_GRACE_S)
        self._stdout.close()

    def _write_log(self, request: str, reply: str, seconds: float) -> None:
        if self.log is not None:
            self.log += [f"> {line}" for line in request.splitlines()]
            self.log += [f"< {line}" for line in reply.splitlines()]
            self.log.append(f"# after {1000 * seconds:.1f} ms")

    def _missing_reply_error(self, command: str, timeout_s: float) -> EngineError:
        if self._overdue:
            return self.fault("hang", f"did not answer `{command}` within {timeout_s:.3g} s")
        self.close()
        code = self._child.returncode
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        return self.fault("crash", f"{ending} instead of answering `{command}`")

    def _enforce_deadline(self) -> None:
        while not self._closed.wait(TICK_S):
            if self._clock.now() > self._deadline:
                self._overdue = True
                self._child.kill()
                if sys.platform != "win32" and self._guard:
                    with suppress(OSError):
                        os.killpg(self._guard.pid, signal.SIGKILL)

    def _drain_errors(self) -> None:
        with cast(IO[bytes], self._child.stderr) as stream:
            while chunk := stream.read(READ_BYTES):
                self._errors = (self._errors + chunk)[-LAST_OUTPUT_BYTES:]

    def _release_guard(self) -> None:
        if self._guard:
            self._guard.communicate()


def _start_guard() -> subprocess.Popen[bytes] | None:
    """Start a shell that leads a new process group, and kills the group when its input ends.

    Only this process holds that input open, so the engine dies with it, even after `kill -9`.
    """
    if sys.platform == "win32":
        return None
    script = "read line; kill -s KILL 0"
    return subprocess.Popen(["/bin/sh", "-c", script], stdin=subprocess.PIPE, process_group=0)


def _last_lines(output: bytes) -> str:
    lines = output[-LAST_OUTPUT_BYTES:].decode(errors="replace").strip().splitlines()
    printable = ("".join(filter(str.isprintable, line)) for line in lines[-LAST_OUTPUT_LINES:])
    return "".join(f"{line}\n" for line in printable)
