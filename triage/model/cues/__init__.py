"""Cues: the patterns of a configuration that speak for or against a label, a signal or a transfer."""
