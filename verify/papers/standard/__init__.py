"""Guarantees of textbook algorithms that neither source states, for `hcb audit --learner`."""

PAPER = "Textbook guarantees, from neither source"
