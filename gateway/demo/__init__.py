"""A simulated flat."""
