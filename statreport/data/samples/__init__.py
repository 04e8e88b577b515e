"""The analysis sample: its rows, their weights, and how they were chosen."""
