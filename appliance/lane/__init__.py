"""One verification, and the processes that run it."""
