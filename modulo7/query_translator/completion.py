"""What may come next in a statement that is still being typed."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from modulo7.music.key import Key
from modulo7.query_translator.lexemes import BARE_CHARACTER, OPENING_QUOTES, QUOTED
from modulo7.query_translator.ragas import selects_ragas
from modulo7.query_translator.values import is_ordered, known_values
from modulo7.raga_schema import RAGA_SCHEMA, RAGAS
from modulo7.schema import Field, Schema

_TOKEN = re.compile(rf"{QUOTED}|{BARE_CHARACTER}+|[<>!=]+|&&|\|\||\S")
_CLAUSES = ("select", "from", "where", "group by", "order by", "limit")
_COMPARISONS = ("=", "==", "!=", "<>", "≠", "<", "<=", ">", ">=", "≤", "≥")
_LONGEST_NAME = 12


@dataclass(frozen=True)
class Suggester:
    """Suggests words by their context. `databases` is called only after `from`."""

    schema: Schema
    measures: Sequence[str]
    databases: Callable[[], Iterable[str]]

    def suggest(self, before: str) -> tuple[str, list[str]]:
        """Return the unfinished word that ends the text, and the words that could replace it."""
        tokens = _TOKEN.findall(before)
        if any(token in OPENING_QUOTES for token in tokens):
            return "", []
        typing = tokens and before.endswith(tokens[-1]) and re.match(BARE_CHARACTER, tokens[-1])
        begun = tokens.pop() if typing else ""
        about = replace(self, schema=RAGA_SCHEMA) if selects_ragas(before.rpartition(";")[2]) else self
        words = about._next([token.lower() for token in tokens])
        return begun, [word for word in words if word.lower().lstrip("'").startswith(begun.lower())]

    def _next(self, words: list[str]) -> Iterable[str]:
        starts = {clause.split()[0]: clause for clause in _CLAUSES}
        start = max((at for at, word in enumerate(words) if word in starts or word == ";"), default=None)
        if start is None or words[start] == ";":
            return ["select", "help", "exit", "quit"]
        clause, rest = starts[words[start]], words[start + 1 :]
        later = _CLAUSES[_CLAUSES.index(clause) + 1 :]
        wants_item = not rest or rest[-1] in (",", "by")
        match clause:
            case "select":
                return dict.fromkeys(["*", "count(*)", *self.schema.sources, RAGAS]) if wants_item else later
            case "from":
                return later if rest else self.databases()
            case "where":
                return self._in_condition(rest, ["and", "or", *later])
            case "limit":
                return ["offset"] if len(rest) == 1 else []
        if not rest:
            return ["by"]
        if wants_item:
            fields = [f.name for f in self.schema.fields if f.type != "vector" and not f.long]
            return [*fields, "count(*)"] if "group" in words[:start] else fields
        return ["asc", "desc", *later] if clause == "order by" and rest[-1] not in ("asc", "desc") else later

    def _in_condition(self, words: list[str], after: list[str]) -> Iterable[str]:
        test: list[str] = []
        for word in words:
            if word in ("or", "&&", "||") or (word == "and" and "between" not in test[-2:]):
                test = []
            elif test or word not in ("not", "("):
                test.append(word)
        match test:
            case []:
                fields = (field.name for field in self.schema.fields if field.type != "vector")
                melodic = () if self.schema is RAGA_SCHEMA else ("melody contains", "similar to")
                return [*fields, *melodic, "not"]
            case ["melody"] | ["melody", "not"]:
                return ["contains"]
            case ["similar"]:
                return ["to"]
            case ["similar", "to", _]:
                return ["by", *after]
            case ["similar", "to", _, "by"]:
                return self.measures
            case ["similar", "to"] | ["melody", *_, "contains"]:
                return []
        for length in range(min(len(test), _LONGEST_NAME), 0, -1):
            if field := self.schema.find("".join(test[:length])):
                return self._in_test(field, test[length:], after)
        return after if test[0] in ("melody", "similar") else []

    def _in_test(self, field: Field, words: list[str], after: list[str]) -> Iterable[str]:
        truths = ["true", "false", "null"] if field.type == "boolean" else ["null"]
        verbs = [] if field.long else ["in", *(["between"] if is_ordered(field, self.schema) else [])]
        if field.type in ("keyword", "key", "text"):
            verbs += ["contains"] if field.long else ["like", "contains"]
        match words:
            case []:
                signs = [] if field.long else ["=", "!=", *(["<", ">"] if "between" in verbs else [])]
                return [*signs, *verbs, "is", "not", *(after if field.type == "boolean" else [])]
            case ["not"]:
                return verbs
            case ["is"]:
                return [*truths, "not"]
            case ["is", "not"]:
                return truths
            case [*_, "between", _]:
                return ["and"]
            case [*_, "in" | "like" | "contains" | "between" | "and"]:
                return []
        if words[-1] in (*_COMPARISONS, "(", ","):
            return self._values(field)
        return [] if "(" in words and ")" not in words else after

    def _values(self, field: Field) -> Iterable[str]:
        if field.type == "boolean":
            return ["true", "false"]
        if field.type == "key":
            return [str(Key.from_signature(n, mode)) for mode in ("major", "minor") for n in range(-7, 8)]
        return [
            value if re.fullmatch(f"{BARE_CHARACTER}+", value) else "'" + value.replace("'", "''") + "'"
            for value in known_values(field, self.schema)
        ]
