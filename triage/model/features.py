"""The terms of an issue."""

import re
from zlib import crc32

import numpy as np

from triage.model.storage import Array
from triage.read.parts import Parts

_WORD = re.compile(r"[^\W_]{2,30}")


def terms(parts: Parts) -> dict[str, float]:
    found = dict.fromkeys(_WORD.findall(f"{parts.prose[:1500]} {parts.code[:1000]} {parts.errors[-1:]}".lower()), 0.25)
    title = f" {parts.title[:300].lower()} "
    found |= dict.fromkeys((f"~{title[i : i + 4]}" for i in range(len(title) - 3)), 0.4)
    return found | dict.fromkeys(_WORD.findall(title), 1.0)


def hashes(names: list[str]) -> Array:
    return np.array([crc32(name.encode(errors="replace")) for name in names], dtype=np.uint32)
