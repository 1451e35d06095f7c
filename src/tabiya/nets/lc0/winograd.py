"""A 3 × 3 convolution of a chessboard as matrix products: F(4, 3) of Lavin and Gray (2016).

It needs about a third of the multiplications of ONNX Runtime's own. The board is cut into four
tiles of 4 × 4, and each, with its border, becomes 6 × 6 numbers that are weighted independently.
Tensors are [ranks, files, batch, channels], so that no step has to move them about.
"""

import numpy as np

from tabiya.nets.graph import Graph
from tabiya.nets.lc0.file import Numbers
from tabiya.rules.bitboards import SIDE

_TILES, _TILE, _TERMS = 2, 4, 6  # Along one side of the board.
# Their matrices B transposed, G and A transposed.
_OF_INPUT = [
    [4, 0, -5, 0, 1, 0],
    [0, -4, -4, 1, 1, 0],
    [0, 4, -4, -1, 1, 0],
    [0, -2, -1, 2, 1, 0],
    [0, 2, -1, -2, 1, 0],
    [0, 4, 0, -5, 0, 1],
]
_OF_KERNEL = (
    np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
)
_OF_OUTPUT = [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]]


def _for_both_tiles() -> tuple[Numbers, Numbers]:
    """Give the matrices from a row of squares to its terms and tiles, and back."""
    spread = np.zeros((_TERMS, _TILES, SIDE + 2), np.float32)
    gather = np.zeros((SIDE, _TERMS, _TILES), np.float32)
    for tile, first in enumerate(range(0, SIDE, _TILE)):
        spread[:, tile, first : first + _TERMS] = _OF_INPUT
        gather[first : first + _TILE, :, tile] = _OF_OUTPUT
    return spread[..., 1:-1].reshape(-1, SIDE), gather.reshape(SIDE, -1)  # The border is zeros.


_INPUT_TRANSFORM, _OUTPUT_TRANSFORM = _for_both_tiles()


def convolve(graph: Graph, flow: str, kernels: Numbers, biases: Numbers) -> str:
    """Apply `kernels` [outputs, inputs, 3, 3]."""
    outputs, inputs = kernels.shape[:2]
    weights = np.einsum("ar,bf,oirf->abio", _OF_KERNEL, _OF_KERNEL, kernels, optimize=True)
    terms = _transformed(graph, flow, _INPUT_TRANSFORM)
    terms = graph.add("Reshape", terms, [_TERMS, _TILES, _TERMS, -1, inputs])
    products = graph.add("MatMul", terms, weights[:, None].astype(np.float32))
    squares = _transformed(graph, products, _OUTPUT_TRANSFORM)
    squares = graph.add("Reshape", squares, [SIDE, SIDE, -1, outputs])
    return graph.add("Add", squares, biases)


def _transformed(graph: Graph, flow: str, matrix: Numbers) -> str:
    """Multiply by a matrix along the ranks, and then along the files."""
    after, before = matrix.shape
    flow = graph.add("MatMul", matrix, graph.add("Reshape", flow, [before, -1]))
    return graph.add("MatMul", matrix, graph.add("Reshape", flow, [after, before, -1]))
