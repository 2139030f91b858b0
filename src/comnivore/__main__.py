"""`python -m comnivore`."""

from comnivore.cli.main import main

if __name__ == "__main__":
    main()
