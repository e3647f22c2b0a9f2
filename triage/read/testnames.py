"""An older address of `triage.testnames`, which programs may still import."""

from triage.testnames import Checkout, DecodedTest, decode, find_tests

__all__ = ["Checkout", "DecodedTest", "decode", "find_tests"]
