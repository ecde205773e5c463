"""`python -m inkdigit`."""

from inkdigit.cli.main import main

raise SystemExit(main())
