"""Words, labels and documents, with no statistics in them."""
