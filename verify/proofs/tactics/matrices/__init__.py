"""Goals about matrices become goals about numbers, with the instances of facts that may bear on them."""
