"""Mines genuine records for rules that they all keep."""
