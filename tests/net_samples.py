"""Small Lc0 network files with seeded random weights, of each kind that Tabiya reads."""

import gzip

import numpy as np

from tabiya.nets.lc0.file import MAGIC, net_class

FILTERS = 16
# Excitation, convolutional policy, win-draw-loss value, and gammas in the batch norm.
KINDS = {
    "oldest": (False, False, False, False),
    "residual": (False, True, False, True),
    "excited": (True, False, True, True),
    "newest": (True, True, True, True),
}
_LINEAR16 = b"\x22\x02\x08\x01"  # A field that lc0 asks for and Tabiya does not read.


def sample_net(kind="newest", seed=1):
    excited, conv_policy, wdl, gammas = KINDS[kind]
    random = np.random.RandomState(seed)  # Its stream is frozen, and lc0's outputs are on file.
    net = net_class()(magic=MAGIC)
    net.format.kind.input, net.format.kind.structure = 1, 3 + excited
    net.format.kind.policy, net.format.kind.value = 1 + conv_policy, 1 + wdl

    def fill(layer, count, least, most):
        layer.least, layer.most = least, most
        layer.numbers = random.randint(0, 2**16, count, np.int64).astype("<u2").tobytes()

    def dense(weights, biases, inputs, outputs):
        fill(weights, inputs * outputs, -2 / inputs**0.5, 2 / inputs**0.5)
        fill(biases, outputs, -0.2, 0.2)

    def conv(block, inputs, outputs, side=3, normed=True):
        dense(block.weights, block.biases, inputs * side**2, outputs)
        if normed:
            fill(block.means, outputs, -0.2, 0.2)
            fill(block.variances, outputs, 0.5, 1.5)
        if normed and gammas:
            fill(block.gammas, outputs, 0.5, 1.5)
            fill(block.betas, outputs, -0.2, 0.2)

    weights = net.weights
    conv(weights.input, 112, FILTERS)
    for block in (weights.blocks.add(), weights.blocks.add()):
        conv(block.first, FILTERS, FILTERS)
        conv(block.second, FILTERS, FILTERS)
        if excited:
            dense(block.excitation.weights1, block.excitation.biases1, FILTERS, 4)
            dense(block.excitation.weights2, block.excitation.biases2, 4, 2 * FILTERS)
    if conv_policy:
        conv(weights.policy1, FILTERS, FILTERS)
        conv(weights.policy, FILTERS, 80, normed=False)
    else:
        conv(weights.policy, FILTERS, 4, side=1)
        dense(weights.policy_weights, weights.policy_biases, 4 * 64, 1858)
    conv(weights.value, FILTERS, 8, side=1)
    dense(weights.value1_weights, weights.value1_biases, 8 * 64, 32)
    dense(weights.value2_weights, weights.value2_biases, 32, 3 if wdl else 1)
    return net


def write_net(path, net=None):
    path.write_bytes(
        gzip.compress((net or sample_net()).SerializeToString() + _LINEAR16, 1, mtime=0)
    )
    return path


class Blank:
    """An evaluator that knows nothing, so that all a search finds comes from the rules."""

    def __init__(self, shape=(21, 8, 8), actions=1858):
        self.shape, self._actions, self.batches = shape, actions, []

    def __call__(self, planes):
        self.batches.append(len(planes))
        return np.zeros((len(planes), self._actions), "f4"), np.zeros(len(planes), "f4")
