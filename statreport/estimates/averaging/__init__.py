"""The one engine that averages predictions."""
