"""The filter for songs that hold a tune exactly: n-grams narrow them, and a script decides."""

from collections.abc import Mapping, Sequence
from typing import Any

from modulo7.matching.exact import ExactTune
from modulo7.schema import GRAMS, LINES

_MOST_GRAMS = 3
_ABOVE_ANY_GRAMS = 20_000

# `matching.lines` describes the three bytes of a note, and `matching.exact` the checks.
_HOLDS = """
if (doc[params.field].size() == 0) { return false; }
BytesRef stored = doc[params.field].get(0);
byte[] bytes = stored.bytes;
List checks = params.checks;
int size = params.size;
boolean atStart = params.at_start;
int start = stored.offset;
int stop = start + stored.length;
int lineStart = start;
int column = 0; int note = 0; int reference = 0; int modulus = 0; int low = 0; int high = 0;
int loaded = -1;
for (int last = start; last < stop; last += 3) {
  if (bytes[last] < 0) {
    if (bytes[last + 1] < 0) { return false; }
    lineStart = last;
  }
  int first = last - 3 * (size - 1);
  if (first < lineStart || atStart && first > lineStart) { continue; }
  boolean holds = true;
  for (int at = 0; holds && at < checks.size(); at += 6) {
    if (at != loaded) {
      column = (int) checks.get(at); note = (int) checks.get(at + 1); reference = (int) checks.get(at + 2);
      modulus = (int) checks.get(at + 3); low = (int) checks.get(at + 4); high = (int) checks.get(at + 5);
      loaded = at;
    }
    int change = bytes[first + 3 * note + column] & 127;
    if (reference >= 0) { change -= bytes[first + 3 * reference + column] & 127; }
    if (modulus > 0) { change = (change + 11 * modulus) % modulus; }
    holds = low <= change && change <= high;
  }
  if (holds) { return true; }
}
return false;
"""


def holding(tune: ExactTune, required: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """Return the filter for a tune, given by view some n-grams that it cannot occur without."""
    terms = [{"term": {f"{GRAMS}.{view}": gram}} for view, grams in required.items() for gram in grams]
    checks = [number for check in tune.checks for number in check]
    parameters = {"field": LINES, "size": tune.size, "at_start": tune.at_start, "checks": checks}
    return {
        "bool": {
            "filter": [*terms[:_MOST_GRAMS], {"script": {"script": {"source": _HOLDS, "params": parameters}}}]
        }
    }


def preferring(
    ranked: dict[str, Any], first: dict[str, Any] | None = None, *, others: bool = True
) -> dict[str, Any]:
    """Put a filter's songs before those of `sharing_grams`, and all the `others` last."""
    boosted = [{"constant_score": {"filter": first, "boost": _ABOVE_ANY_GRAMS}}] if first else []
    rest = {"must": [{"match_all": {}}], "minimum_should_match": 0} if others else {}
    return {"bool": ranked["bool"] | {"should": ranked["bool"]["should"] + boosted} | rest}
