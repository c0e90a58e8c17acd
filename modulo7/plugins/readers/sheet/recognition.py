"""Read the symbols on straightened staves with a small convolutional network."""

from functools import cache
from importlib.resources import files

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from modulo7.plugins.readers.sheet.tokens import APPLIES, HEADS, Token

# A symbol is present where the network's belief, summed over three columns, peaks above this.
_PRESENT = 0.85
# The sum for a symbol that the network is sure of.
_CERTAIN = 1.6
_APPLIES = np.array(APPLIES)


def read_symbols(strip: NDArray[np.float32]) -> list[Token]:
    """Return the symbols on one strip from left to right."""
    padded = np.pad(strip.astype(np.float32), ((0, 0), (4, 8)))
    output = _network().run(None, {"strip": padded[None, None]})[0][0]
    presence = 0.5 + 0.5 * np.tanh(output[:, 0] / 2)
    mass = np.convolve(presence, np.ones(3), "same")
    # Weighting the middle column keeps apart the crowded accidentals of a key signature.
    height = mass + presence
    is_peak = (height[1:-1] > height[:-2]) & (height[1:-1] >= height[2:]) & (mass[1:-1] > _PRESENT)
    peaks = np.flatnonzero(is_peak) + 1
    around = peaks[:, None] + np.arange(-1, 2)
    scores = np.einsum("pc,pcs->ps", presence[around] / mass[peaks, None], output[around])
    heads = [scores[:, head] for head in HEADS.values()]
    classes = np.stack([head.argmax(1) for head in heads], 1)
    beliefs = np.stack([1 / np.exp(head - head.max(1, keepdims=True)).sum(1) for head in heads], 1)
    confidences = beliefs.prod(1, where=_APPLIES[classes[:, 0]]) * np.minimum(mass[peaks] / _CERTAIN, 1)
    return [
        Token._make([*fields, confidence])
        for fields, confidence in zip(classes.tolist(), confidences.tolist(), strict=True)
    ]


@cache
def _network() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Files are already read in parallel, one to a process.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    weights = (files(__package__) / "staff.onnx").read_bytes()
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
