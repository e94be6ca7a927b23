"""From what the user wrote in sympy to the kernel's terms. It is trusted to keep the meaning."""
