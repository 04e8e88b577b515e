"""Tables and figures of the observed data, for the sections and for the author's exhibits."""
