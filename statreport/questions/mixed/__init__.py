"""What a mixed model says of its groups."""
