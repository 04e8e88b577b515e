"""The same problem, solved by statsmodels from plain arrays. Nothing here uses our own core."""
