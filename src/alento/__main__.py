"""`python -m alento`."""

from alento.cli import main

raise SystemExit(main())
