"""Measures a unit under load, judges it against the site's limits, and compares it with others."""
