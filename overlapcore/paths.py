"""Where the dashboard's files are, in a checkout or in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_BUNDLED = _PACKAGE / "_bundled"

APP_ROOT = _BUNDLED if _BUNDLED.is_dir() else _PACKAGE.parent
SAMPLE_DATA = APP_ROOT / "sample_data"
LESSONS_VARIABLE = "OVERLAPCORE_LESSONS"
"""The environment variable that names a folder of lessons to serve."""
