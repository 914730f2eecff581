"""`python -m coinbet` is the `coinbet` command."""

from _coinbet_command import main

if __name__ == "__main__":
    main()
