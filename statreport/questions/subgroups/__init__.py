"""The exposure's effect within subgroups."""
