"""Barcodes: finding them, and the formats of boarding passes, licences and seals."""
