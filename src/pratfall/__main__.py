"""`python -m pratfall`."""

from pratfall.cli import main

main()
