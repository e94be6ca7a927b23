"""A paper's marked displays, as symbolic claims.

`tex/` finds them as TeX would, `notation/` finds their structure, and `meaning/` turns that into sympy.
"""
