"""Figures, drawn only when a format asks for them."""
