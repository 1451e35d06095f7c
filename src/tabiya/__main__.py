"""`python -m tabiya` is the `tabiya` command."""

from tabiya.cli import main

if __name__ == "__main__":
    main()
