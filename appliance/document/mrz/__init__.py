"""The machine-readable zone: find it, read it, parse it."""
