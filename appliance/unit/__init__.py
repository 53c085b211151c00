"""A unit's settings and measurements."""
