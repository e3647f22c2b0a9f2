"""The optional sentence encoder, which gives texts of like meaning vectors that point the same way."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

import numpy as np

from triage.config import Config
from triage.model.features import Excerpt
from triage.model.storage import Array, require
from triage.support.errors import INSTALL_ADVICE, Warn
from triage.support.patterns import regex

_HUB_MODEL = regex(r"([\w.-]+/[\w.-]+)@([0-9a-f]{40})")
_TOKENIZER_FILE = "tokenizer.json"
_NETWORK_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_MOST_TOKENS = 128  # tokens of one text that are read, since the time to encode it grows with them
_TITLE_SHARE = 0.6  # this much of the title's own vector is added to that of the whole text
_FEW_VECTORS = 20  # the centre of the vectors is drawn towards zero as if by this many more
_BATCH = 1000  # issues that are encoded between two reports of progress
_TEXTS_KEPT = 10_000  # with their vectors, since the labels, the related issues and `evaluate` ask for the same ones
_ROWS_AT_ONCE = 2048  # stored vectors turned into floats at a time, which bounds the memory


@dataclass(frozen=True)
class Vectors:
    """The vectors of many issues, as a model file stores them."""

    encoder: Array  # the `identity` of the encoder that made them
    fingerprints: Array  # of each issue's text, so that an unchanged one is not encoded again
    values: Array  # a row for each issue, with a byte for each dimension

    def __post_init__(self) -> None:
        require(len(self.fingerprints) == len(self.values), "vectors")

    def centred(self, vectors: Array) -> Array:
        """The vectors without what all the issues of this project have in common, each of length one."""
        return unit(unit(vectors) - self._centre)

    def similarities(self, vector: Array) -> Array:
        """The cosine of each stored vector with this one, once both are centred."""
        (lengths, centred_lengths), query = self._lengths, self.centred(vector)
        products = np.concatenate([block @ query for block in self._blocks()])
        cosines: Array = (products / lengths - self._centre @ query) / centred_lengths
        return cosines

    def find(self, fingerprint: int) -> Array | None:
        rows = np.flatnonzero(self.fingerprints == np.uint64(fingerprint))
        return self.values[rows[0]] if len(rows) else None

    @cached_property
    def _centre(self) -> Array:
        """The mean of a sample. A few issues cannot show what is usual, so theirs is drawn towards zero."""
        sample = unit(self.values[:: len(self.values) // _ROWS_AT_ONCE + 1])
        centre: Array = sample.sum(axis=0) / (len(sample) + _FEW_VECTORS)
        return centre

    @cached_property
    def _lengths(self) -> tuple[Array, Array]:
        """Each stored vector's length, and its length once it is scaled to one and centred."""
        measures = [(np.einsum("ij,ij->i", block, block), block @ self._centre) for block in self._blocks()]
        squares, towards_centre = map(np.concatenate, zip(*measures, strict=True))
        lengths = np.maximum(np.sqrt(squares), 1)
        return lengths, np.sqrt(1 - 2 * towards_centre / lengths + self._centre @ self._centre)

    def _blocks(self) -> Iterator[Array]:
        for start in range(0, len(self.values), _ROWS_AT_ONCE):
            yield self.values[start : start + _ROWS_AT_ONCE].astype(np.float32)


@dataclass(frozen=True)
class Encoder:
    """A loaded sentence encoder. Threads may share one."""

    identity: str  # a hash of its network: vectors can be compared only when it is the same
    encode_text: Callable[[str], Array] = field(repr=False)
    known: Vectors | None = field(default=None, repr=False)

    def made(self, vectors: Vectors | None) -> bool:
        """Whether the stored vectors were made by this encoder."""
        return vectors is not None and str(vectors.encoder) == self.identity

    def reusing(self, vectors: Vectors | None) -> "Encoder":
        """The same encoder, which looks an issue up among those vectors before it encodes it."""
        return replace(self, known=vectors) if self.made(vectors) else self

    def vector(self, excerpt: Excerpt) -> Array:
        """An issue's vector, of length one."""
        stored = self.known.find(fingerprint(excerpt)) if self.known else None
        return unit(self.as_bytes(excerpt) if stored is None else stored)

    def as_bytes(self, excerpt: Excerpt) -> Array:
        """Encode an issue, rounded as it would be stored, so that fresh and stored vectors give one result."""
        vector = self.encode_text(_text(excerpt)) + _TITLE_SHARE * self.encode_text(excerpt.title)
        rounded: Array = np.rint(vector * 127 / (np.abs(vector).max() or 1)).astype(np.int8)
        return rounded


def encode_all(excerpts: Sequence[Excerpt], encoder: Encoder, progress: Warn = lambda _: None) -> Vectors:
    """Return the vectors of all the issues, encoding only the texts that the encoder does not already know."""
    fingerprints = [fingerprint(excerpt) for excerpt in excerpts]
    done = dict(zip(encoder.known.fingerprints.tolist(), encoder.known.values, strict=True)) if encoder.known else {}
    new = {key: excerpt for key, excerpt in zip(fingerprints, excerpts, strict=True) if key not in done}
    keys = list(new)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for start in range(0, len(keys), _BATCH):
            progress(f"Encoding new and changed issues: {start:,} of {len(keys):,} done.")
            batch = keys[start : start + _BATCH]
            done.update(zip(batch, pool.map(encoder.as_bytes, [new[key] for key in batch]), strict=True))
    values = np.array([done[key] for key in fingerprints])
    return Vectors(np.array(encoder.identity), np.array(fingerprints, dtype=np.uint64), values)


def fingerprint(excerpt: Excerpt) -> int:
    """Hash the text that would be encoded, to recognise an issue that has not changed."""
    return int.from_bytes(hashlib.blake2b(_text(excerpt).encode(errors="replace"), digest_size=8).digest())


def _text(excerpt: Excerpt) -> str:
    """Choose the text to encode. The most telling parts come first, because only the beginning is read."""
    opening, rest = excerpt.prose[:400], excerpt.prose[400:800]
    pieces = excerpt.title, opening, excerpt.errors[:200], rest, excerpt.code[:400], excerpt.output[:300]
    return "\n".join(filter(None, pieces))


def unit(vectors: Array) -> Array:
    """One vector, or each row of a table, scaled to length one."""
    floats = vectors.astype(np.float32)
    scaled: Array = floats / np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1e-9)
    return scaled


def forbid_downloads() -> None:
    """Keep this process to the files that it already has. Call it before the first `load_encoder`."""
    os.environ["HF_HUB_OFFLINE"] = "1"


def load_encoder(config: Config, warn: Warn) -> Encoder | None:
    """The encoder that the configuration names, if any. One that cannot be loaded gives a warning and None."""
    name = config.playbook.related.encoder
    if not name:
        return None
    # Both libraries report to their makers unless these are set before they are imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_XET"] = "1"  # that way of downloading has a client of its own, whose waits we cannot end
    try:
        return _open(*_files(name, config.directory))
    except ImportError as error:
        cause = f"{error.name} is not installed. {INSTALL_ADVICE}"
    except Exception as error:  # the three libraries raise many types, some of them a bare Exception
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
    warn(f"The sentence encoder {name} cannot be loaded, so this run goes by words alone. {cause}")
    return None


def _files(name: str, config_folder: Path) -> tuple[Path, Path]:
    """Find the tokenizer and the network, on Hugging Face or in a folder."""
    if pinned := _HUB_MODEL.fullmatch(name):
        return _download(*pinned.groups())
    folder = config_folder / Path(name).expanduser()
    if not folder.is_dir():
        raise FileNotFoundError(
            f"There is no folder {folder}. Name a Hugging Face model as OWNER/NAME@COMMIT, with all 40 digits."
        )
    network = next((folder / file for file in _NETWORK_FILES if (folder / file).is_file()), None)
    if network is None or not (folder / _TOKENIZER_FILE).is_file():
        raise FileNotFoundError(f"{folder} needs {_TOKENIZER_FILE} and one of {', '.join(_NETWORK_FILES)}.")
    return folder / _TOKENIZER_FILE, network


def _download(repository: str, commit: str) -> tuple[Path, Path]:
    """Fetch the two files into Hugging Face's own cache. A commit that is there already needs no network."""
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    cached = [try_to_load_from_cache(repository, file, revision=commit) for file in (_TOKENIZER_FILE, *_NETWORK_FILES)]
    networks = [Path(path) for path in cached[1:] if isinstance(path, str)]
    if isinstance(cached[0], str) and networks:
        return Path(cached[0]), networks[0]
    if constants.HF_HUB_OFFLINE:
        raise FileNotFoundError("It has not been downloaded yet, and this run downloads nothing.")
    _give_up_when_told_to_wait()
    tokenizer = Path(hf_hub_download(repository, _TOKENIZER_FILE, revision=commit))
    for file in _NETWORK_FILES:
        with suppress(RemoteEntryNotFoundError):
            return tokenizer, Path(hf_hub_download(repository, file, revision=commit))
    raise FileNotFoundError(f"It has none of {', '.join(_NETWORK_FILES)}.")


def _give_up_when_told_to_wait() -> None:
    """Hugging Face's client sleeps out a rate limit five times, which can take 20 minutes, and has no setting for it.

    An error from a hook of its HTTP client ends the download before the first wait.
    """
    from huggingface_hub import get_session, set_client_factory

    def check(response: Any) -> None:
        is_limited = response.status_code == HTTPStatus.TOO_MANY_REQUESTS
        if is_limited or (response.is_error and "retry-after" in response.headers):
            raise ConnectionError(f"Hugging Face answers {response.status_code}, and asks to try again later.")

    usual = get_session()
    hooks = usual.event_hooks | {"response": [check]}
    set_client_factory(partial(type(usual), event_hooks=hooks, follow_redirects=True, timeout=usual.timeout))


def _open(tokenizer_file: Path, network_file: Path) -> Encoder:
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    try:
        tokenizer = Tokenizer.from_str(tokenizer_file.read_text(encoding="utf-8-sig")).compile()
    except Exception as error:
        raise ValueError(f"{tokenizer_file} is not a tokenizer ({error}).") from None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # one text is too little to share out; `learn` encodes several at once
    options.log_severity_level = 4  # a failure is reported once, as our warning
    session = onnxruntime.InferenceSession(network_file, options, providers=["CPUExecutionProvider"])
    wanted = [each.name for each in session.get_inputs()]

    @lru_cache(maxsize=_TEXTS_KEPT)
    def encode_text(text: str) -> Array:
        # Texts are never batched: a quantized network's answer for one would depend on the others.
        readable = text.encode(errors="replace").decode()
        ids = np.array([tokenizer.encode(readable, padding=None, truncation=Truncation(_MOST_TOKENS)).ids or [0]])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        by_token = session.run(None, {name: inputs[name].astype(np.int64) for name in wanted})[0]
        return unit(by_token.reshape(-1, by_token.shape[-1]).mean(axis=0))

    encode_text("A network that is no sentence encoder fails here, and not on an issue.")
    with network_file.open("rb") as network:
        return Encoder(hashlib.file_digest(network, "sha256").hexdigest(), encode_text)
