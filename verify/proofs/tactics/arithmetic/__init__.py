"""Contradictions between polynomials: finding one, and writing it as the kernel checks it."""
