"""Payloads into readings, readings into events. No I/O."""
