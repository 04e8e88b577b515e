"""Risks by a time: who has one, and how it follows from hazards."""
