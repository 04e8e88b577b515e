"""The questions of a manager: how often, what matters most, in which segments, and whom to act on first."""
