"""How well a model predicts its own outcome."""
