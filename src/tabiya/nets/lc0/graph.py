"""Build the ONNX model that computes what lc0 computes from a convolutional network."""

from tabiya.nets.encoding import LC0_BOARDS, POLICY_MOVES, plane_count
from tabiya.nets.graph import Graph
from tabiya.nets.lc0.file import Message, convolution, numbers
from tabiya.nets.lc0.winograd import convolve
from tabiya.rules.bitboards import SIDE, SQUARES
from tabiya.rules.moves import decode_move
from tabiya.rules.position import BISHOP, QUEEN, ROOK

# The convolutional policy head has a plane for each type of move, in this order.
_DIRECTIONS = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]
_JUMPS = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]
_MOVE_TYPES = [
    *((right * far, up * far, 0) for right, up in _DIRECTIONS for far in range(1, SIDE)),
    *((right, up, 0) for right, up in _JUMPS),
    *((right, 1, piece) for right in (-1, 0, 1) for piece in (ROOK, BISHOP, QUEEN)),
]


def lc0_model(net: Message) -> bytes:
    graph, weights = Graph(), net.weights
    flow = graph.relu(convolve(graph, _swapped(graph, "planes"), *convolution(weights.input)))
    for block in weights.blocks:
        branch = graph.relu(convolve(graph, flow, *convolution(block.first)))
        branch = convolve(graph, branch, *convolution(block.second))
        if block.HasField("excitation"):
            branch = _squeeze_excitation(graph, branch, block.excitation)
        flow = graph.relu(graph.add("Add", branch, flow))
    shape = (plane_count(LC0_BOARDS), SIDE, SIDE)
    return graph.model(shape, _policy(graph, flow, weights), _value(graph, flow, weights), {})


def _swapped(graph: Graph, flow: str) -> str:
    """Go from [batch, channels, ranks, files] to [ranks, files, batch, channels], or back."""
    return graph.add("Transpose", flow, perm=[2, 3, 0, 1])


def _pointwise(graph: Graph, flow: str, conv: Message) -> str:
    return graph.relu(graph.conv(_swapped(graph, flow), *convolution(conv, side=1)))


def _dense(graph: Graph, flow: str, weights: Message, biases: Message) -> str:
    return graph.dense(flow, numbers(weights).reshape(len(numbers(biases)), -1), numbers(biases))


def _squeeze_excitation(graph: Graph, flow: str, unit: Message) -> str:
    """Scale and shift each channel, by amounts computed from its mean over the board."""
    pooled = graph.add("ReduceMean", flow, axes=[0, 1], keepdims=0)
    hidden = graph.relu(_dense(graph, pooled, unit.weights1, unit.biases1))
    amounts = _dense(graph, hidden, unit.weights2, unit.biases2)
    halves = graph.add("Reshape", amounts, [0, 2, -1])
    scale, shift = (graph.add("Gather", halves, half, axis=1) for half in (0, 1))
    return graph.add("Add", graph.add("Mul", flow, graph.add("Sigmoid", scale)), shift)


def _policy(graph: Graph, flow: str, weights: Message) -> str:
    if not weights.HasField("policy1"):
        flow = _pointwise(graph, flow, weights.policy)
        return _dense(graph, flow, weights.policy_weights, weights.policy_biases)
    flow = graph.relu(convolve(graph, flow, *convolution(weights.policy1)))
    flow = convolve(graph, flow, *convolution(weights.policy))
    planes = graph.add("Flatten", _swapped(graph, flow))
    places = [_index_in_planes(*decode_move(move)) for move in POLICY_MOVES]
    return graph.add("Gather", planes, places, axis=1)


def _index_in_planes(origin: int, target: int, promotion: int) -> int:
    move_type = (target % SIDE - origin % SIDE, target // SIDE - origin // SIDE, promotion)
    return _MOVE_TYPES.index(move_type) * SQUARES + origin


def _value(graph: Graph, flow: str, weights: Message) -> str:
    flow = _pointwise(graph, flow, weights.value)
    flow = graph.relu(_dense(graph, flow, weights.value1_weights, weights.value1_biases))
    flow = _dense(graph, flow, weights.value2_weights, weights.value2_biases)
    is_scalar = len(numbers(weights.value2_biases)) == 1
    return graph.add("Tanh", flow) if is_scalar else graph.win_less_loss(flow)
