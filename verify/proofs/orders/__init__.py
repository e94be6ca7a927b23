"""Prove or refute orders of growth."""
