"""Compile ordinary Python objects, for `hcb.compiled`.

`reach` finds the code and the objects that a run can touch, and `layout` gives each attribute a type.
`pipeline` compiles a function, after `rewrite` and `repair` have adapted it. `program` ties these together,
and moves the attributes into machine memory and back.

numba's answer is not always Python's, so each `operation` is looked at, by the rules in `arithmetic`, `calls`
and `indexing`. It ends in one of four ways:

1. numba's own code, where that is known to agree.
2. A stand-in: `exact`, `draws`, `einsum`, or one of NumPy's own C `loops`.
3. A `callback` to NumPy.
4. One of the `guards` raises Doubt, and Python plays the round.
"""
