"""The search for a counterexample. Floats guide it, and only the kernel's intervals confirm a point."""
