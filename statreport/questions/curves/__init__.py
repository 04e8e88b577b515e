"""The shape of an association along a number."""
