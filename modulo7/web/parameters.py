"""The parameters that many routes take, with their limits."""

from typing import Annotated

from fastapi import Query
from pydantic import StringConstraints

from modulo7.limits import MAX_QUARTERS, MAX_QUERY_CHARACTERS

MAX_LIMIT, MAX_OFFSET = 200, 2_000

Text = Annotated[str, Query(max_length=MAX_QUERY_CHARACTERS)]
Where = Annotated[str | None, Query(max_length=MAX_QUERY_CHARACTERS, description="A SQL condition.")]
Name = Annotated[str | None, Query(max_length=200)]
RequiredName = Annotated[str, Query(max_length=200)]
Limit = Annotated[int, Query(ge=0, le=MAX_LIMIT)]
Offset = Annotated[int, Query(ge=0, le=MAX_OFFSET)]
Quarters = Annotated[float | None, Query(ge=0, le=MAX_QUARTERS, description="In quarter notes.")]
Filters = Annotated[
    tuple[Annotated[str, StringConstraints(max_length=2_100)], ...],
    Query(alias="filter", max_length=40, description="A field and a value, such as `key:G major`."),
]
