"""The exposure's effect under changed options."""
