"""Run a claim's own code again with 200 digits."""
