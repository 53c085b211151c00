"""Holds a unit's engines against the FP32 reference and against known answers."""
