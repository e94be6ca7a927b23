"""A user's own reference, which is fed the checked learner's history. Each family's own.py builds on this."""
