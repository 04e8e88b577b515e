"""Cross-validation: choosing a penalty, and ranking models."""
