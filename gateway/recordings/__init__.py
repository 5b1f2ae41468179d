"""Reading and writing recordings, and replaying them."""
