"""Detection, quality, matching and liveness."""
