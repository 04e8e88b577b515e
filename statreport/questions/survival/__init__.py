"""Observed survival, and whether hazards are proportional."""
