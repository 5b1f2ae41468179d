"""Printed by tools/fit_days.py from 19 homes; docs/detection.md credits the data."""

SPREADS = {
    "room_changes_in_spell": 20.446,
    "bathroom_visits": 3.055,
    "bathroom_night": 1.094,
    "night": 2.382,
    "distance": 0.291,
    "rising": 0.677,
    "up": 0.152,
    "bathroom_weighed": 2.838,
    "bathroom_pace": 0.277,
    "bathroom_share": 0.24,
    "kitchen": 0.702,
    "kitchen_share": 0.249,
    "bedroom": 2.19,
    "room_changes": 45.201,
    "out": 1.898,
    "out_at_night": 0.25,
}
"""How far each gauge scatters within a typical home."""
LIMITS = {
    "night": 5.25,
    "out_at_night": 5.88,
    "bathroom_more": 2.36,
    "bathroom_night": 3.2,
    "bathroom_less": 5.88,
    "up_less": 6.3,
    "bedroom_more": 3.99,
    "kitchen_less": 3.99,
    "kitchen_more": 5.88,
    "rising_late": 4.83,
    "rising_early": 8.19,
    "out_more": 7.04,
    "restless": 3.01,
    "distance": 5.88,
}
"""How many spreads out each sign must lie to make a day unusual by itself."""
