"""One module a section. Each has `blocks(view)`, which yields nothing where there is nothing to say."""
