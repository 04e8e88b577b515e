"""Checks that warn the author, or stop and ask, where the data can be read in two ways."""
