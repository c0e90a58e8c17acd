"""Texts as unit vectors, by a sentence-transformers model. Nothing heavy is imported until one is loaded."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modulo7 import progress
from modulo7.errors import Modulo7Error, UsageError
from modulo7.extras import require
from modulo7.limits import MAX_MEANING_DIMENSIONS
from modulo7.music import Song

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Vectors = NDArray[np.float32]

# Models that accept more blur a long passage, and their cost grows as its square.
_MOST_TOKENS = 128
_HEADING = re.compile(r"\[[^\]]*\]")


def is_bag(song: Song) -> bool:
    """Tell whether a song's lyrics are only word counts, with no lines."""
    return song.metadata.get("lyrics_form") == "bag of words"


def sung_lines(song: Song) -> list[str]:
    """Return the lines that have words, without headings such as "[Chorus]". A bag of words has none."""
    text = "" if is_bag(song) else unicodedata.normalize("NFC", song.lyrics or "")
    lines = (" ".join(line.split()) for line in text.splitlines())
    return [line for line in lines if any(map(str.isalpha, line)) and not _HEADING.fullmatch(line)]


def model_name(given: str) -> str:
    """Return the name to record for a model: a folder must be found again from anywhere."""
    folder = Path(given).expanduser()
    return str(folder.resolve()) if folder.is_dir() else given


def _load(name: str) -> Any:
    require("lyrics", "The meaning of lyrics", "sentence_transformers")
    # The hub's telemetry would use the network even for a cached model.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        with suppress(OSError, ValueError):
            return SentenceTransformer(name, local_files_only=True)
        if not Path(name).is_absolute():
            progress.say(f"Downloading the model {name}.")
        return SentenceTransformer(name)
    except Exception as error:  # Each library under this one has errors of its own.
        cause = str(error).strip().partition("\n")[0]
        raise Modulo7Error(f"Cannot load the model '{name}': {cause}") from error


class Encoder:
    """One loaded model."""

    def __init__(self, name: str) -> None:
        self.name, self._model = name, _load(name)
        self._room = min(self._model.max_seq_length, _MOST_TOKENS)
        self._room -= self._model.tokenizer.num_special_tokens_to_add()
        if (size := self.encode(["la"]).shape[1]) > MAX_MEANING_DIMENSIONS:
            raise UsageError(
                f"The model '{name}' has {size:,} dimensions, and the limit is {MAX_MEANING_DIMENSIONS:,}."
            )

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Return a row for each text, which must fit the model."""
        rows = self._model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(rows, dtype=np.float32)

    def _pieces(self, line: str) -> Iterator[tuple[str, int]]:
        """Cut a line into even pieces that fit the model. Yield each with its number of tokens."""
        tokens = self._model.tokenizer(
            line, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        starts = [start for start, _ in tokens["offset_mapping"]] or [0]
        parts = np.array_split(starts, -(-len(starts) // self._room))
        cuts = [0, *(int(part[0]) for part in parts[1:]), len(line)]
        for part, start, end in zip(parts, cuts, cuts[1:], strict=False):
            yield line[start:end].strip(), len(part)

    def chunks(self, lines: Sequence[str]) -> list[tuple[str, int]]:
        """Join lines into as few texts as fit the model, each with its number of tokens. No word is lost."""
        chunks: list[tuple[str, int]] = []
        for line in lines:
            for piece, size in self._pieces(line):
                if chunks and chunks[-1][1] + size <= self._room:
                    chunks[-1] = f"{chunks[-1][0]} {piece}", chunks[-1][1] + size
                else:
                    chunks.append((piece, size))
        return chunks

    def embed(self, passages: Sequence[Sequence[str]]) -> Vectors:
        """Return, for each list of lines, the mean of its chunks by length. No chunk is encoded twice."""
        chunked = [self.chunks(lines) for lines in passages]
        texts = list(dict.fromkeys(text for chunks in chunked for text, _ in chunks))
        vectors = dict(zip(texts, self.encode(texts), strict=True))
        sums = np.array([sum(size * vectors[text] for text, size in chunks) for chunks in chunked])
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), dtype=np.float32)


def passage(song: Song) -> list[str]:
    """Return what stands for a song's meaning: each line once, or if it has no lines each word once."""
    return list(dict.fromkeys(sung_lines(song))) or [" ".join(dict.fromkeys((song.lyrics or "").split()))]


@lru_cache(maxsize=1)
def encoder(name: str) -> Encoder:
    """Load a model by its name on Hugging Face, or from a folder. The network is used only to fetch it."""
    return Encoder(name)
