"""The caregiver's page and the report."""
