"""The built-in claims: one folder per source. They use only the public API."""
