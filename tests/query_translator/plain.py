"""A second opinion on SQL: checked trees answered in plain Python, and random queries to ask.

A row is a dict of field names to values or lists of values; None, [] and a missing name are null.
Folding covers the Latin script only, and words are not split as Thai or katakana are in the index.
"""

import random
import re
import unicodedata
from collections import Counter

from modulo7.music.key import Key
from modulo7.query_translator import tree

STRINGS = ("keyword", "key", "text")
PLAIN_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}
PLAIN_MARKS = {"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-", "—": "-"}


def fold(text):
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower()))
    return unicodedata.normalize("NFC", bare).translate(str.maketrans(PLAIN_LETTERS | PLAIN_MARKS))


def words_of(text):
    text = re.sub(
        "([\u3040-\u309f\u4e00-\u9fff])", r" \1 ", re.sub("['ʼ`]", "", fold(text)).replace("_", " ")
    )
    return re.findall(r"(?:[\w\u0900-\u0963]|(?<=\d)[,;](?=\d))+", text)


def values_of(row, field):
    value = row.get(field.name)
    return [] if value is None else value if isinstance(value, list) else [value]


def comparable(value):
    return fold(value) if isinstance(value, str) else value


def sound(key):
    return key and (key.pitch_class, key.mode)


def passes(node, value):
    match node:
        case tree.OneOf() if node.field.type == "key":
            return sound(Key.parse(value)) in map(sound, node.values)
        case tree.OneOf():
            return comparable(value) in map(comparable, node.values)
        case tree.Range():
            pairs = [(node.low, value), (value, node.high)]
            pairs = [(comparable(a), comparable(b)) for a, b in pairs if a is not None and b is not None]
            return all(a <= b if node.inclusive else a < b for a, b in pairs)
        case tree.Like():
            pieces = re.findall(r"\\[%_\\]|.", fold(node.pattern), re.DOTALL)
            pattern = "".join({"%": ".*", "_": "."}.get(piece, re.escape(piece[-1])) for piece in pieces)
            return bool(re.fullmatch(pattern, fold(value), re.DOTALL))
        case tree.Contains() if node.field.type == "text":
            return f" {' '.join(words_of(node.text))} " in f" {' '.join(words_of(value))} "
        case tree.Contains():
            return fold(node.text) in fold(value)
    raise NotImplementedError(node)


def evaluate(node, row):
    """True, False or None for unknown. Melodies, similarity and the search box's words are not covered."""
    match node:
        case tree.And() | tree.Or():
            truths = [evaluate(part, row) for part in node.parts]
            decisive = isinstance(node, tree.Or)
            return decisive if decisive in truths else None if None in truths else not decisive
        case tree.Not():
            truth = evaluate(node.part, row)
            return None if truth is None else not truth
        case tree.IsTrue():
            return evaluate(node.part, row) is True
        case tree.IsNull():
            return not values_of(row, node.field)
    values = values_of(row, node.field)
    return any(passes(node, value) for value in values) if values else None


def matching(select, rows):
    """The rows that a statement's sources and `where` keep."""
    rows = [row for row in rows if not select.sources or row.get("source") in select.sources]
    return [row for row in rows if select.where is None or evaluate(select.where, row)]


def answer(select, rows):
    """The rows of a statement, sorted and cut. Scores are unknown here, so the default order is by title."""
    found = sorted(matching(select, rows), key=lambda row: row["id"])
    if not select.order_by:
        found.sort(key=lambda row: fold(row["title"]))
    for order in reversed(select.order_by):
        pick = max if order.descending else min
        keyed = [(list(map(comparable, values_of(row, order.field))), row) for row in found]
        known = sorted(
            ((pick(k), row) for k, row in keyed if k), key=lambda p: p[0], reverse=order.descending
        )
        found = [row for _, row in known] + [row for k, row in keyed if not k]
    return found[select.offset :][: select.limit]


def groups(select, rows):
    """How many matching rows have each value of the grouped field; None counts those without one."""
    return Counter(
        v for row in matching(select, rows) for v in set(values_of(row, select.group_by)) or [None]
    )


def quote(text):
    return "'" + text.replace("'", "''") + "'"


class RandomSql:
    """Valid SQL about the rows' own values, so that most tests hold for some rows and not for others."""

    def __init__(self, schema, rows, seed=0):
        self.random, self.schema = random.Random(seed), schema
        seen = {
            f: [v for row in rows for v in values_of(row, f)] for f in schema.fields if f.type != "vector"
        }
        self.values = {field: values for field, values in seen.items() if values}

    def statement(self):
        """A statement that selects songs. It always has an `order by`, so `answer` knows the order."""
        pick = self.random.choice
        sources = pick(["*", "*", ", ".join(self.random.sample(self.schema.sources, 2))])
        keys = self.random.sample([field for field in self.values if not field.long], pick([1, 2]))
        order = ", ".join(self.name(field) + pick(["", " asc", " DESC"]) for field in keys)
        limit = pick(["", "", " limit 5", " limit 4 offset 2"])
        return f"select {sources} where {self.condition()} order by {order}{limit}{pick(['', ';'])}"

    def condition(self, depth=3):
        pick = self.random.choice
        shape = pick(["test", "not", "chain", "chain"]) if depth else "test"
        if shape == "test":
            return self.test(pick(list(self.values)))
        inner = self.condition(depth - 1)
        if shape == "not":
            return pick([f"not {inner}", f"NOT ({inner})"])
        chain = f"{inner} {pick(['and', 'or', 'OR', '&&', '||'])} {self.condition(depth - 1)}"
        return pick([chain, f"({chain})"])

    def name(self, field):
        name = self.random.choice([field.name, *field.aliases])
        return self.random.choice([name, name.upper(), name.replace("_", " "), name.replace("_", "")])

    def test(self, field):
        pick = self.random.choice
        no = pick(["", "not "])
        a, b = self.value(field), self.value(field)
        tails = [f"is {no}null"]
        if not field.long:
            tails += [f"{pick(['=', '!=', '<>'])} {a}", f"{no}in ({a}, {b})"]
        if field.type == "boolean":
            tails += ["", f"is {no}{a}"]
        elif not (field.type == "key" or field.long or field.values or field.name == "source"):
            tails += [f"{pick(['<', '<=', '>', '>='])} {a}", f"{no}between {a} and {b}"]
        if field.type in STRINGS:
            text = pick(self.values[field])
            if not field.long:
                tails.append(f"{no}like {quote(self.pattern(text))}")
            if field.type != "text":
                tails.append(f"{no}contains {quote(text[1:4].upper())}")
            elif words := words_of(text):
                start = self.random.randrange(len(words))
                tails.append(f"{no}contains {quote(' '.join(words[start : start + pick([1, 2])]))}")
        return f"{self.name(field)} {pick(tails)}"

    def value(self, field):
        pick = self.random.choice
        value = pick(self.values[field])
        if field.type == "key" and (key := Key.parse(value)):
            return pick([str(key), quote(str(Key.on_pitch(key.pitch_class, key.mode)).replace(" ", ""))])
        if field.type in STRINGS:
            return quote(value[:500] if field.long else pick([value, value.lower(), fold(value)]))
        return str(value if field.type == "boolean" else value + pick([0, 0, 0, 0.5, -0.5, 1]))

    def pattern(self, text):
        pieces = [re.sub(r"[%_\\]", r"\\\g<0>", character) for character in text[:60]] or ["%"]
        pieces[self.random.randrange(len(pieces))] = self.random.choice(["_", "%", "*"])
        cut = self.random.randrange(len(pieces))
        start, end = "".join(pieces[:cut]), "".join(pieces[cut:])
        return self.random.choice([f"{start}%", f"%{end}", f"%{end[:3]}%", start + end])
