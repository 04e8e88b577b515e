"""From a design to estimates and their uncertainty."""
