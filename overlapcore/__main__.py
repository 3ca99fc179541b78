"""``python -m overlapcore`` is the ``overlapcore`` command."""

import sys

from overlapcore.cli import main

if __name__ == "__main__":
    sys.exit(main())
