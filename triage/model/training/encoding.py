"""Encodes a history with the sentence encoder, which is the slowest part of learning."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np

from triage.config import Config
from triage.model.encoder import Encoder, Vectors, fingerprint, load_encoder
from triage.model.features import Excerpt
from triage.model.model import load_model
from triage.model.storage import ModelError
from triage.support.errors import Warn

Progress = Callable[[str], None]
_BATCH = 1000  # issues between two reports of progress


def silent(message: str) -> None:
    """Show nothing. This is the default for callers that want no progress."""


def encoder_for_learning(config: Config, model_path: Path, warn: Warn) -> Encoder | None:
    """Load the configuration's encoder, and let it reuse the vectors that the current model holds."""
    encoder = load_encoder(config, warn)
    if encoder is None:
        return None
    for path in filter(None, (model_path, config.model_path)):
        with suppress(ModelError):
            index = load_model(path).index
            if index and encoder.made(index.vectors):
                return encoder.reusing(index.vectors)
    return encoder


def encode_all(excerpts: Sequence[Excerpt], encoder: Encoder, progress: Progress = silent) -> Vectors:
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
