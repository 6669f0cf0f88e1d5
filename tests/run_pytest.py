"""Run pytest on every core, or say why it cannot run."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

missing = [name for name in ("pytest", "jsonschema", "numpy") if not find_spec(name)]
if sys.version_info < (3, 10):  # noqa: UP036
    missing.append("Python 3.10")
if missing:
    print(f"skipped: the end-to-end tests need {', '.join(missing)}", file=sys.stderr)
    sys.exit(bool(os.environ.get("CI")))

parallel = ["-n", "auto"] if find_spec("xdist") else []
if os.environ.get("CUWHY_CAPTURE"):
    os.environ["CUWHY_CAPTURE"] = os.path.abspath(os.environ["CUWHY_CAPTURE"])
os.chdir(Path(__file__).parents[1])
os.execv(sys.executable, [sys.executable, "-m", "pytest", *parallel, *sys.argv[1:]])
