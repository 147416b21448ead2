"""The least that a start could take: the time to import just the libraries that it uses."""

import subprocess
import sys
from collections.abc import Iterable

from .measuring import Timing, cold

_LISTING = """
import atexit, sys
atexit.register(lambda: print(*(name for name, m in list(sys.modules.items()) if getattr(m, "__spec__", None))))
"""
_IMPORTING = """
import sys
for name in sys.argv[1:]:
    try:
        name in sys.modules or __import__(name)
    except ImportError:  # a library made it by other means
        pass
"""


def libraries_of(program: str, *arguments: str) -> list[str]:
    """The modules, other than Wiresight's, that a Python program has loaded by its end."""
    command = [sys.executable, "-c", _LISTING + program, *arguments]
    listed = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1]
    return [name for name in listed.split() if not name.startswith(("wiresight", "__"))]


def importing(libraries: Iterable[str], repeats: int) -> Timing:
    return cold([sys.executable, "-c", _IMPORTING, *libraries], repeats)
