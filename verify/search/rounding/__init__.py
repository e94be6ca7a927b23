"""Tell a counterexample from a rounding error, by running the claim's own code again in other arithmetic."""
