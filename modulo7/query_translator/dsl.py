"""Checked trees to query DSL."""

from collections.abc import Callable
from typing import Any

from modulo7.query_translator.tree import Condition, MelodyContains, Select, SimilarTo
from modulo7.schema import Schema

Resolve = Callable[[MelodyContains | SimilarTo], dict[str, Any]]


def translate(condition: Condition | None, schema: Schema, resolve: Resolve) -> dict[str, Any]:
    """Return the query clause."""
    raise NotImplementedError


def select_body(select: Select, schema: Schema, resolve: Resolve) -> dict[str, Any]:
    """Return the body of the search request."""
    raise NotImplementedError
