"""What is known of each atom of a goal, such as a logarithm or a root, and the method that uses it."""
