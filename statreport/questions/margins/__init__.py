"""Average marginal effects."""
