"""How each dialect maps and stores a vector."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import numpy as np

from modulo7.schema import VectorDialect


def vector_mapping(dimensions: int, dialect: VectorDialect) -> dict[str, Any]:
    """Return the mapping of a vector that is compared by cosine."""
    match dialect:
        case VectorDialect.KNN_PLUGIN:
            method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
            return {"type": "knn_vector", "dimension": dimensions, "method": method}
        case VectorDialect.ELASTICSEARCH:
            # Naming plain HNSW turns off the default quantisation.
            options = {"index": True, "similarity": "cosine", "index_options": {"type": "hnsw"}}
            return {"type": "dense_vector", "dims": dimensions, **options}
        case VectorDialect.SCRIPT:
            return {"type": "binary", "doc_values": True}


def stored_vector(vector: Sequence[float], dialect: VectorDialect) -> str | Sequence[float]:
    """Return a vector as a document holds it. For the script, that is unit length in big-endian floats."""
    if dialect is not VectorDialect.SCRIPT:
        return vector
    # The script reads only as far as the stored values go.
    values = np.trim_zeros(np.array(vector), "b")
    return b64encode((values / np.sqrt(values @ values)).astype(">f4").tobytes()).decode()
