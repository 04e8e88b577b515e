"""Frozen predictions, judged on rows that they were not made from."""
