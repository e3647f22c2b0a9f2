"""Counts the language-model requests and input tokens that files of issues cost. No request leaves the machine.

pip install "tokenizers>=1"
python -m benchmarks.prompt FILE... [--config DIR] [--tokenizer NAME]
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from tests.fakes.openai_server import FakeOpenAI
from triage.assemble import ClassifierSettings, assemble
from triage.config import load_config
from triage.read.history import as_arrived
from triage.read.issues import read_issues

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEMPLATE_TOKENS = 15  # the chat template's markers around two messages


def measure(paths: list[Path], config_dir: Path | None = None, tokenizer_name: str = TOKENIZER) -> dict[str, float]:
    """The figures for the requests that the real client sends. The schema counts as part of the fixed prefix."""
    tokenizer = Tokenizer.from_pretrained(tokenizer_name).compile()
    issues = [as_arrived(issue) for path in paths for issue in read_issues(path)]
    with FakeOpenAI() as server:
        settings = ClassifierSettings("auto", base_url=server.url, model="any")
        pipeline = assemble(load_config(config_dir), settings, None, lambda text: print(text, file=sys.stderr))
        classified = sum(verdict.assessment is not None for verdict in pipeline.plan_all(issues))

    def tokens(text: str) -> int:
        return len(tokenizer.encode(text).ids)

    # Unpacking fails unless every request begins with the same bytes.
    ((prefix, schema),) = {
        (request["messages"][0]["content"], json.dumps(request["response_format"], separators=(",", ":")))
        for request in server.requests
    }
    fixed = tokens(prefix) + tokens(schema) + TEMPLATE_TOKENS
    totals = [fixed + tokens(request["messages"][1]["content"]) for request in server.requests]
    p95 = float(np.percentile(totals, 95, method="higher"))
    return {
        "issues": classified,
        "requests_an_issue": len(server.requests) / classified,
        "prefix_tokens": fixed,
        "median_tokens": float(np.median(totals)),
        "p95_tokens": p95,
        "most_tokens": max(totals),
        "prefix_share_at_p95": round(fixed / p95, 3),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--config", type=Path)
    parser.add_argument("--tokenizer", default=TOKENIZER, help="a model's name on the Hugging Face Hub")
    arguments = parser.parse_args()
    for name, figure in measure(arguments.files, arguments.config, arguments.tokenizer).items():
        print(f"{name.replace('_', ' '):<22}{figure:,g}")


if __name__ == "__main__":
    main()
