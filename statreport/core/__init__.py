"""Fitting on arrays alone: no names, files or printing."""
