"""Outline, MRZ and portrait."""
