"""How well predictions fit an outcome. It knows arrays only."""
