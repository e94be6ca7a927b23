"""Prove and refute symbolic claims."""
