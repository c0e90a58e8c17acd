"""The ways of comparing ragas that need no training."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from modulo7.errors import UsageError, did_you_mean
from modulo7.music.raga import Phrase
from modulo7.ragas import identification, similarity
from modulo7.ragas.paper import baselines
from modulo7.ragas.paper.embeddings import NETWORKS
from modulo7.ragas.repertoire import Repertoire
from modulo7.ragas.usage import Floats

# Scores a tune against each raga, in the order of the repertoires. Higher is likelier.
Identifier = Callable[[Phrase], Floats]

DEFAULT = "chalan"


@dataclass(frozen=True)
class Method:
    """A way of comparing ragas.

    Attributes:
        name: What `--by` calls it.
        description: What it compares.
        similarities: Gives a square matrix in the order of the repertoires. Higher is more alike.
        identifier: Learns to identify tunes, if the method can.
        perplexity: Learns from some phrases and gives its perplexity on others, if it predicts notes.
    """

    name: str
    description: str
    similarities: Callable[[Sequence[Repertoire]], Floats]
    identifier: Callable[[Sequence[Repertoire]], Identifier] | None = None
    perplexity: Callable[[Sequence[Phrase], Sequence[Phrase]], float] | None = None


METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        Method(DEFAULT, "Scale, emphasis and movement", similarity.similarities, identification.Recogniser),
        Method("note_set", "The bare set of notes", similarity.scale_similarities),
        Method(
            "ngram",
            "The paper's out-of-place ranks of 1- to 4-grams",
            baselines.ngram_similarities,
            baselines.ngram_identifier,
            baselines.ngram_perplexity,
        ),
        Method(
            "pitch_class",
            "The paper's distribution of notes over three octaves",
            baselines.pitch_class_similarities,
            baselines.pitch_class_identifier,
        ),
    )
}


def method_named(name: str | None) -> Method:
    """Return a method by its name, or the default."""
    if found := METHODS.get((name or DEFAULT).casefold().replace("-", "_")):
        return found
    names = [*METHODS, *NETWORKS]
    advice = did_you_mean(name or "", names)
    raise UsageError(f"There is no method {name!r}.{advice} The methods are {', '.join(names)}.")
