"""How long an engine may search, and how long to wait before calling it hung.

>>> Limit(nodes=3000, depth=7).go_command()
'go nodes 3000 depth 7'
"""

from dataclasses import dataclass
from typing import NamedTuple

BASE_PATIENCE_S = 5.0
SLOWEST_NODES_PER_S = 500  # A small Lc0 network on a busy core.
# Stockfish's time grows about 1.5 times a ply, from a millisecond. This allows ten times that.
DEPTH_ZERO_S, GROWTH_PER_PLY = 0.01, 1.5


class Clocks(NamedTuple):
    """Both sides' time left and increment, in seconds, and the mover's moves until more time."""

    white_s: float
    black_s: float
    white_increment_s: float
    black_increment_s: float
    moves_to_go: int | None = None


@dataclass(frozen=True)
class Limit:
    """The search ends at whichever bound it reaches first."""

    nodes: int | None = None
    depth: int | None = None
    movetime_ms: int | None = None

    def go_command(self, clocks: Clocks | None = None) -> str:
        bounds = {"nodes": self.nodes, "depth": self.depth, "movetime": self.movetime_ms}
        command = "go" + "".join(f" {word} {value}" for word, value in bounds.items() if value)
        if clocks is None:
            return command
        # Stockfish reads a time of 0 as no clock at all, and would search for ever.
        white, black = (max(1, int(1000 * seconds)) for seconds in clocks[:2])
        increments = (round(1000 * seconds) for seconds in clocks[2:4])
        command += " wtime {} btime {} winc {} binc {}".format(white, black, *increments)
        return f"{command} movestogo {clocks.moves_to_go}" if clocks.moves_to_go else command

    def patience_s(self) -> float:
        """Return a timeout that no healthy engine would exceed, leaving aside its clock."""
        allowances = [
            self.nodes and self.nodes / SLOWEST_NODES_PER_S,
            self.depth and DEPTH_ZERO_S * GROWTH_PER_PLY**self.depth,
            self.movetime_ms and self.movetime_ms / 1000,
        ]
        return BASE_PATIENCE_S + min(filter(None, allowances), default=0)
