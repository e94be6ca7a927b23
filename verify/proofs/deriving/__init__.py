"""Derive a bound. Each answer is guessed, and then proved before it is returned."""
