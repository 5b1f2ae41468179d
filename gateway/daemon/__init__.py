"""The resident process: broker, scheduler, child processes, delivery and systemd."""
