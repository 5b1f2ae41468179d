"""Watches the daily routine of a person who lives alone, and tells a caregiver when it breaks."""

__version__ = "0.1.0"
