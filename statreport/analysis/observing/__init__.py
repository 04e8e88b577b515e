"""Exhibits of observed data alone, and the study that has nothing else."""
