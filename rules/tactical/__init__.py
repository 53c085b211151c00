"""Tactical rules: packs of CEL expressions over a document's fields."""
