"""Long trials of the real daemon. Each gives its figures, with any `faults` that it found."""
