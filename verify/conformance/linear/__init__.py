"""Arms that are rows of features."""
