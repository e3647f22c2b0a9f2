"""The language-model classifier, for OpenAI or any compatible server. Importing this package imports `openai`."""

from triage.classify.llm.classifier import LanguageModelClassifier
from triage.classify.llm.client import DEFAULT_MODEL

__all__ = ["DEFAULT_MODEL", "LanguageModelClassifier"]
