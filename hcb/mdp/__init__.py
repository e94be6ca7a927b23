"""Episodic and discounted Markov decision processes."""
