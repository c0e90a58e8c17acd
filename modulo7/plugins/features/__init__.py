"""The built-in features."""

from modulo7.plugins.features import (
    criteria,
    facts,
    histograms,
    jsymbolic,
    keys,
    language,
    statistics,
    timing,
)

PLUGINS = [
    *facts.FEATURES,
    *language.FEATURES,
    *keys.FEATURES,
    *timing.FEATURES,
    *criteria.FEATURES,
    *statistics.FEATURES,
    *jsymbolic.FEATURES,
    *histograms.FEATURES,
]
