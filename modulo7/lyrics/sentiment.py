"""Sentiment, as a line's place between glad and grievous phrases. Nothing is trained."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from modulo7.matching.sentences import Encoder, Vectors

# In pairs, so that what they have in common cancels out.
_ANCHORS = (
    ("I am happy and full of joy", "I am sad and full of sorrow"),
    ("We laugh and sing with delight", "We weep and cry in despair"),
    ("I love you dearly", "I hate you bitterly"),
    ("How beautiful and lovely it is", "How ugly and horrible it is"),
    ("My heart is at peace, safe and calm", "My heart is in torment, afraid and troubled"),
    ("There is hope, and all will be well", "There is no hope, and all is lost"),
    ("A bright, warm and pleasant day", "A dark, cold and dreary day"),
    ("They are kind, gentle and true", "They are cruel, violent and false"),
    ("Life, health and comfort", "Death, sickness and pain"),
    ("Together with dear friends", "Lonely and forsaken"),
    ("Glory, honour and triumph", "Shame, disgrace and defeat"),
    ("Blessed, thankful and free", "Cursed, angry and trapped"),
    ("It is sweet and good", "It is bitter and bad"),
    ("This is wonderful", "This is terrible"),
)


@lru_cache(maxsize=1)
def _scale(encoder: Encoder) -> tuple[Vectors, Vectors]:
    """Return the neutral point, and an axis on which the anchors lie at -1 and 1 on average."""
    glad, grievous = (encoder.encode(side).mean(axis=0) for side in zip(*_ANCHORS, strict=True))
    half = (glad - grievous) / 2
    return grievous + half, half / (half @ half)


def line_sentiments(encoder: Encoder, lines: Sequence[str]) -> dict[str, float]:
    """Score each distinct line from -1 to 1."""
    if not (distinct := list(dict.fromkeys(lines))):
        return {}
    neutral, axis = _scale(encoder)
    scores = np.tanh((encoder.embed([[line] for line in distinct]) - neutral) @ axis)
    return dict(zip(distinct, scores.tolist(), strict=True))
