"""What a lane is wired to. Each has a small interface, and a simulator."""
