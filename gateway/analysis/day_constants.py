"""Printed by tools/fit_days.py from 19 homes; docs/detection.md credits the data."""

SPREADS = {
    "night": 2.668,
    "distance": 0.291,
    "rising": 0.817,
    "up": 0.156,
    "bathroom_slots": 2.78,
    "bathroom_pace": 0.277,
    "bathroom_share": 0.193,
    "kitchen": 0.702,
    "kitchen_share": 0.185,
    "bedroom": 2.19,
    "room_changes": 1.432,
    "out": 1.898,
    "out_at_night": 0.25,
}
"""How far each gauge scatters within a typical home."""
LIMITS = {
    "night": 4.64,
    "out_at_night": 4.44,
    "bathroom_more": 2.35,
    "bathroom_less": 4.02,
    "up_less": 3.69,
    "bedroom_more": 4.74,
    "kitchen_less": 4.33,
    "kitchen_more": 3.93,
    "rising_late": 5.28,
    "rising_early": 6.34,
    "out_more": 5.03,
    "restless": 2.34,
    "distance": 4.82,
}
"""How many spreads out each sign must lie to make a day unusual by itself."""
