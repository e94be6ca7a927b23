"""Compile ordinary Python objects, for `hcb.compiled`.

`reach` finds the code and the objects that a run can touch, and `layout` gives each attribute a type.
`pipeline` compiles a function, after `rewrite` and `repair` have adapted it. Where numba lacks something or
would answer differently, they put in `exact`, `draws`, or a `callback` to NumPy itself.
`program` ties these together, and moves the attributes into machine memory and back.
"""
