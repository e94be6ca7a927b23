"""Run a claim's own code again in floats whose last bits are shaken, however large its instance."""
