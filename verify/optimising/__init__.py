"""Numerical searches that know nothing of claims: climb a function, find an edge, and race a field."""
