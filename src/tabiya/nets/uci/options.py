"""The options that the engine declares, and the values that a GUI sets."""

import re
from dataclasses import dataclass

from tabiya.nets.store import MAX_NODES
from tabiya.rules.moves import MAX_MOVES

MAX_OVERHEAD_MS = 60_000
# lichess-bot sets these by default, and will not start an engine that lacks one. They do nothing.
_WITHOUT_EFFECT = {
    "Threads": "spin default 1 min 1 max 1024",
    "Hash": "spin default 16 min 1 max 33554432",
    "SyzygyPath": "string default <empty>",
    "UCI_ShowWDL": "check default false",
}


@dataclass
class UciOptions:
    """The values of the options that have an effect."""

    nodes: int
    multipv: int = 1
    move_overhead_ms: int = 10  # Taken off the time for each move, for delays on its way.
    chess960: bool = False

    def declarations(self) -> list[str]:
        types = {
            "Nodes": f"spin default {self.nodes} min 1 max {MAX_NODES}",
            "MultiPV": f"spin default {self.multipv} min 1 max {MAX_MOVES}",
            "Move Overhead": f"spin default {self.move_overhead_ms} min 0 max {MAX_OVERHEAD_MS}",
            "UCI_Chess960": "check default false",
        }
        return [
            f"option name {name} type {kind}" for name, kind in (types | _WITHOUT_EFFECT).items()
        ]

    def set(self, text: str) -> bool:
        """Apply what follows `setoption`, and tell whether it was understood."""
        name, _, value = text.lower().removeprefix("name ").partition(" value ")
        number = int(value) if re.fullmatch(r"[0-9]{1,18}", value) else -1
        if name == "nodes" and 1 <= number <= MAX_NODES:
            self.nodes = number
        elif name == "multipv" and number >= 1:
            self.multipv = number
        elif name == "move overhead" and 0 <= number <= MAX_OVERHEAD_MS:
            self.move_overhead_ms = number
        elif name == "uci_chess960":
            self.chess960 = value == "true"
        else:
            return name.removesuffix(" value") in map(str.lower, _WITHOUT_EFFECT)
        return True
