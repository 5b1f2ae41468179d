"""One YAML file into frozen, typed settings."""
