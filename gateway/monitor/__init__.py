"""Takes a message, a command or the time, and says what is to be stored and sent."""
