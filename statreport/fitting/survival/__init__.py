"""The further stages of a model of hazards: baselines, and the models of competing events."""
