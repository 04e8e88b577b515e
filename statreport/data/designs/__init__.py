"""From a sample and a formula to a design, and what is read off a design."""
