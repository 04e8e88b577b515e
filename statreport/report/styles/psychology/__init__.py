"""The parts of the style apa: its numbers, sentences and tables."""
