"""What any estimator gives, and what follows from that alone."""
