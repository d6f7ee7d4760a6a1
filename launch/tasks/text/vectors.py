"""Pretrained word vectors: a GloVe text file, or the embedding table of a Hugging Face model."""

import gzip
import hashlib
import logging
import re
import unicodedata
import zlib
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from ml_collections import ConfigDict

from launch.data.files import plain_suffix, too_large
from launch.pretrained.hub import model_file, revision_of
from launch.pretrained.tokenizer import Tokenizer
from launch.pretrained.weights import open_weights
from launch.runtime.errors import UserError

_FLAG = "--config.vectors.source"
_ADVICE = f"{_FLAG}, with the model's other files beside it; {_FLAG}= trains without vectors"
_MAX_BYTES = 20_000_000_000
_LONGEST_LINE = 1_000_000
_GLOVE = "https://nlp.stanford.edu/data/glove.840B.300d.zip"
_TABLE = re.compile(r"(.*\.)?(word_embeddings|wte|shared|embed_tokens|tok_embeddings)\.weight")
_log = logging.getLogger(__name__)


class Vectors(NamedTuple):
    """The vectors that a model keeps, and what it records of their source."""

    words: list[str]  # the training words, then others that have a vector
    table: np.ndarray  # its first row, of zeros, is for unknown words
    digest: str
    note: str
    revision: str  # the source's commit on Hugging Face; empty for a path


def load_vectors(
    settings: ConfigDict,
    trained: Sequence[str],
    held_out: Sequence[str],
    lower_case: bool,
    revision: str = "",
) -> Vectors:
    """It keeps the source's first words too, so that the model can read text that it never saw."""
    source, path = settings.source, Path(settings.source)
    needed = {form: None for word in (*trained, *held_out) for form in (word, word.lower())}
    is_text = path.suffix != ".safetensors" and (
        path.is_file() or plain_suffix(path) in (".txt", ".vec")
    )
    if is_text:
        found, revision = _read_glove(source, needed, settings.extra_words), ""
    else:
        weights = model_file(source, _ADVICE, revision=revision)
        revision = revision_of(source, weights)
        beside = source if revision else str(weights.parent)
        pieces = model_file(beside, _ADVICE, "tokenizer.json", revision)
        found = _read_embedding_table(weights, pieces, needed, settings.extra_words)

    def vector(word: str) -> np.ndarray | None:
        return found.get(word, found.get(word.lower()))

    others = (word for word in (*held_out, *found) if not lower_case or word == word.lower())
    words = list(dict.fromkeys([*trained, *(word for word in others if vector(word) is not None)]))
    has_one = np.array([vector(word) is not None for word in words])
    if not has_one[: len(trained)].any():
        raise UserError(f"{source}: it has a vector for none of the training words")
    known = np.stack([row for row in map(vector, words) if row is not None])
    digest = hashlib.sha256("\n".join(words).encode(errors="replace") + known.tobytes()).hexdigest()
    known = principal_components(known, settings.size) if settings.size else known
    shape = 1 + len(words), known.shape[1]
    spread = settings.missing_scale * known.std()  # for training words that the source lacks
    table = spread * np.random.default_rng(0).standard_normal(shape, "f")
    table[0], table[1:][has_one] = 0, known
    covered = has_one[: len(trained)].sum()
    note = f"{source} covers {covered} of {len(trained)} training words"
    return Vectors(words, table, digest, note, revision)


def principal_components(vectors: np.ndarray, size: int) -> np.ndarray:
    """The first `size` of them, scaled alike to a mean variance of 1."""
    centred = vectors - vectors.mean(0)
    axes = np.linalg.eigh((centred.T @ centred).astype(float))[1][:, ::-1][:, :size]
    projected = centred @ axes.astype(np.float32)
    return projected / max(projected.std(), 1e-12)


def _read_glove(source: str, needed: Collection[str], extra: int) -> dict[str, np.ndarray]:
    """Streams the file, which may be several GB, and converts only the rows that are kept."""
    path = Path(source)
    if not path.is_file():
        raise UserError(
            f"{path}: no such file. GloVe's vectors are in {_GLOVE}; pass the unpacked file as "
            f"{_FLAG}=PATH, or train without vectors by {_FLAG}="
        )
    if path.stat().st_size > _MAX_BYTES:
        raise UserError(f"{path}: larger than the limit of {_MAX_BYTES // 10**9} GB")
    found: dict[str, np.ndarray] = {}
    composed: dict[str, np.ndarray] = {}  # of words that the file spells in another form than NFC
    size = seen = number = blank = 0
    promised = promised_size = None
    rest = ""
    try:
        for number, raw in _numbered_lines(path):  # noqa: B007, as the error names it
            line = raw.replace("\t", " ").strip(" \n")
            if not size and re.fullmatch(r"\d+ +\d+", line):  # word2vec's header
                promised, promised_size = map(int, line.split())
            elif line and raw[0] in " \t" and len(line.split()) == (size or promised_size):
                blank += 1  # its word is a space
            elif line:
                word, _, rest = line.partition(" ")
                size, seen = size or max(1, len(rest.split())), seen + 1
                if seen <= extra or word in needed or seen == 1:
                    word, vector = _glove_row(word, rest.split(), size)
                    found.setdefault(word, vector)
                if (form := unicodedata.normalize("NFC", word)) != word and form in needed:
                    composed.setdefault(form, _glove_row(word, rest.split(), size)[1])
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8 text; unpack it, or save it as UTF-8") from None
    except ValueError:
        raise UserError(
            f"{path}, line {number}: expected a word and its numbers, with spaces between them, "
            "and as many on each line"
        ) from None
    if blank:
        _log.info("%s: skipped %d row(s) whose word is a space", path, blank)
    if promised is not None and seen + blank < promised:
        rows = f"{seen + blank} of the {promised} rows that its first line promises"
        _log.warning("warning: %s has only %s; it may be cut short", path, rows)
    elif len(rest.split()) < size:
        _log.warning("warning: %s ends in the middle of a row; it may be cut short", path)
    return found | {form: vector for form, vector in composed.items() if form not in found}


def _numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    characters = 0
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
                characters += len(line)
                if characters > _MAX_BYTES:
                    raise too_large(path, _MAX_BYTES, unpacked=True)
                if len(line) == _LONGEST_LINE:
                    raise UserError(f"{path}, line {number}: too long for a word and its numbers")
                yield number, line
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UserError(f"{path}: not a whole .gz file: {error}") from None


def _glove_row(word: str, rest: list[str], size: int) -> tuple[str, np.ndarray]:
    """A few of GloVe's words hold spaces, as `. . .` does."""
    vector, more = np.array(rest[-size:], np.float32), rest[:-size]
    too_many = more and re.fullmatch(r"-?\d*\.\d+(e-?\d+)?", more[-1])
    if len(vector) != size or too_many or not np.isfinite(vector).all():
        raise ValueError
    return " ".join([word, *more]), vector


def _read_embedding_table(
    weights: Path, pieces: Path, needed: Collection[str], extra: int
) -> dict[str, np.ndarray]:
    """A word's vector is the mean of its pieces'."""
    tokenizer = Tokenizer(pieces)
    with open_weights(weights) as file:
        name = next(filter(_TABLE.fullmatch, file.names), None)
        table = file.array(name) if name else np.zeros(0)
    if len(table) < tokenizer.library.get_vocab_size(with_added_tokens=False):
        raise UserError(f"{weights}: holds no table of word embeddings for its tokenizer")
    entries = map(tokenizer.decode, range(len(table)))
    words = dict.fromkeys([*[word for word in entries if word.isalpha()][:extra], *needed])
    unknown = {tokenizer.library.token_to_id(name) for name in ("[UNK]", "<unk>")}
    spelt = {word: tokenizer.encode(f" {word}") for word in words}
    return {word: table[ids].mean(0) for word, ids in spelt.items() if set(ids) - unknown}
