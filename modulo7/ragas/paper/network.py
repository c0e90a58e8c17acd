"""The paper's network (4), and its perplexity (7.1.1)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from modulo7.ragas.paper.embeddings import DIMENSIONS, START
from modulo7.ragas.paper.sequences import NOTES, NULL

_HIDDEN_UNITS = 24
_LAYERS = 2


class NoteNetwork(nn.Module):
    """Note embeddings, two LSTM layers, and a softmax over the next note."""

    def __init__(self, *, bidirectional: bool) -> None:
        super().__init__()
        self.embedding = nn.Embedding(NOTES + 1, DIMENSIONS)
        nn.init.constant_(self.embedding.weight, START)
        self.lstm = nn.LSTM(DIMENSIONS, _HIDDEN_UNITS, _LAYERS, batch_first=True, bidirectional=bidirectional)
        self.output = nn.Linear(_HIDDEN_UNITS * (2 if bidirectional else 1), NOTES + 1)

    def forward(self, notes: Tensor) -> Tensor:
        """Score every note as the successor of each of these."""
        scores: Tensor = self.output(self.lstm(self.embedding(notes))[0])
        return scores

    def whole_row_loss(self, rows: Tensor) -> Tensor:
        """The paper's mean cross-entropy. A backward LSTM has read the very note that it is asked for."""
        scores = self(pad(rows[:, :-1], (1, 0), value=NULL))
        return cross_entropy(scores.flatten(0, 1), rows.flatten(), ignore_index=NULL)

    def prefix_loss(self, rows: Tensor) -> Tensor:
        """The mean cross-entropy of each note given only those before it in its row."""
        length = rows.shape[1]
        prefixes = pad(rows[:, :-1], (length, 0), value=NULL).unfold(1, length, 1)
        sung = rows != NULL
        return cross_entropy(self(prefixes[sung])[:, -1], rows[sung])

    @torch.no_grad()
    def perplexity(self, rows: Tensor, *, leaky: bool = False) -> float:
        """Perplexity from the prefix only or, if `leaky`, as the paper measured it."""
        # With no backward pass nothing leaks, and rows are read just as they were in training.
        whole = leaky or not self.lstm.bidirectional
        return float((self.whole_row_loss(rows) if whole else self.prefix_loss(rows)).exp())
