"""`python -m tdcore` is the `tdcore` command."""

from tdcore.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
