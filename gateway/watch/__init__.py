"""What must be noticed at once: deadlines, rules and device health. No I/O, no numpy."""
