"""`python -m verify` is the `hcb` command."""

from verify.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
