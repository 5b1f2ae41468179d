"""An alert's life cycle, and all wording. No I/O."""
