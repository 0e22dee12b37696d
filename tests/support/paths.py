"""Where the project and the public data are."""

import os
from pathlib import Path

ROOT = Path(__file__).parents[2]
SHARED = Path(os.environ.get("TENDSTO_SHARED", ROOT.parent / "shared"))
