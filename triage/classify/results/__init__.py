"""Reads the results that a report states, and finds those that are wrong (5a)."""
