"""An exposure that units adopt and keep: its average effect, and the event study."""
