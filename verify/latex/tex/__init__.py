"""From files to the tokens of each marked display, with its macros expanded."""
