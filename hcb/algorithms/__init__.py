"""One file per algorithm, named after it, to be read beside its source.

A file starts with the factory, whose docstring states the rule. The formulas follow, and then any tuning.
What several algorithms share is in `parts`.
"""
