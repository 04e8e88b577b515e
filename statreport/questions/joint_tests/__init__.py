"""The tests of several terms together that the author asks for."""
