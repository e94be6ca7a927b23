"""Triggered and multivariant combinatorial bandits."""
