"""Prove or refute orders of growth. `big_o.decide` is the way in.

In one variable an expression becomes a series with a bound on its remainder (`expansion`), and in several a
pair of bounds up to constant factors (`magnitudes`). The kernel checks none of this, so each rule has to be
right as it reads.
"""
