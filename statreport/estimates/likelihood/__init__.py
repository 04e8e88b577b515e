"""Estimates that maximise a likelihood, and the intervals and tests that need one."""
