"""`python -m modulo7`."""

from modulo7.cli import main

if __name__ == "__main__":
    main()
