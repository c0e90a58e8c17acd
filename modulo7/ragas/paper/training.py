"""Training one raga's network, with the paper's early stopping (7.2)."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import torch

from modulo7.ragas.paper import sequences
from modulo7.ragas.paper.embeddings import Learned
from modulo7.ragas.paper.network import NoteNetwork
from modulo7.ragas.repertoire import Composition

# A step costs much the same for one row as for dozens, so batches are large and steps long.
_BATCH_ROWS = 32
_LEARNING_RATE = 0.01
# The notes start out identical, and the LSTMs learn nothing but their frequencies until they have parted.
_EMBEDDING_LEARNING_RATE = 0.1
_MOST_EPOCHS = 100
_PATIENCE = 10


@contextmanager
def _repeatable(seed: int) -> Iterator[None]:
    """Seed torch and keep it to one thread, then give the caller's settings back."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def _fit(network: NoteNetwork, training: torch.Tensor, validation: torch.Tensor) -> int:
    """Leave the network as it was at its least validation perplexity, and return that epoch."""
    groups: list[dict[str, Any]] = [
        {"params": network.embedding.parameters(), "lr": _EMBEDDING_LEARNING_RATE},
        {"params": [*network.lstm.parameters(), *network.output.parameters()]},
    ]
    optimiser = torch.optim.Adam(groups, lr=_LEARNING_RATE, fused=True)
    batches = math.ceil(len(training) / _BATCH_ROWS)
    least, best_epoch, best_state = math.inf, 0, network.state_dict()
    for epoch in range(1, _MOST_EPOCHS + 1):
        for batch in training[torch.randperm(len(training))].tensor_split(batches):
            optimiser.zero_grad()
            torch.autograd.backward(network.whole_row_loss(batch))
            optimiser.step()
        if (perplexity := network.perplexity(validation)) < least:
            least, best_epoch, best_state = perplexity, epoch, deepcopy(network.state_dict())
        elif epoch - best_epoch >= _PATIENCE:
            break
    network.load_state_dict(best_state)
    return best_epoch


def learn(compositions: Sequence[Composition], *, bidirectional: bool, seed: int = 0) -> Learned:
    """Train a network on one raga's compositions. With one seed, all ragas start from the same weights."""
    training, validation = map(torch.from_numpy, sequences.split(sequences.rows(compositions)))
    validated = len(validation) > 0
    with _repeatable(seed):
        network = NoteNetwork(bidirectional=bidirectional)
        epochs = _fit(network, training, validation if validated else training)
        return Learned(
            embeddings=network.embedding.weight.detach().numpy()[1:],
            epochs=epochs,
            perplexity=network.perplexity(validation) if validated else None,
            leaky_perplexity=network.perplexity(validation, leaky=True) if validated else None,
        )
