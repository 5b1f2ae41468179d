"""Measures the real daemon and commands; docs/performance.md gives the method and the figures."""
