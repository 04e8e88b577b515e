"""Settings that belong to the whole process."""

import threading

CHANGING_SETTINGS = threading.RLock()
"""Held while matplotlib's settings or the warning filters are changed.

Two threads that each saved and restored them would leave behind what the second one saved: the first one's changes.
"""
