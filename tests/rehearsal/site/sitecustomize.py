"""Python imports this at its start, in a rehearsed job."""

import rehearsal.gpu  # noqa: F401
