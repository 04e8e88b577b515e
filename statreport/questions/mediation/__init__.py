"""How much of the exposure's effect passes through a mediator."""
