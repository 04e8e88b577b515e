"""The sentences of the economics style."""
