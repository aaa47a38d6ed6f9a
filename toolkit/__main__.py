"""`python -m lattice_re` is the `lattice-re` command."""

import sys

from .cli.main import main

sys.exit(main())
