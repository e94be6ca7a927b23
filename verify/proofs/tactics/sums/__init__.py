"""Sums, products and extrema over a range of any length."""
