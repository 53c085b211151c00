"""Dates and amounts, as documents print them and people type them."""
