"""What a reader must trust: terms, what is known of them, and the rules that check a certificate.

Nothing here searches, and nothing imports sympy or z3. Every term denotes a real number: where a function
is undefined its value counts as 0, and no fact speaks of it there. A statement carries the conditions
under which its sides are defined as hypotheses.
"""
