"""From results to a Document. Nothing here fits a model."""
