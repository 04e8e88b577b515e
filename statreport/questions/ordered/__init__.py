"""The thresholds of ordered classes, and whether their odds are proportional."""
