"""What a technician needs to set a flat up and prove that it works."""
