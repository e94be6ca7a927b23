"""Paths through a tree, with a constraint at each level."""
