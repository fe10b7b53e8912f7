"""Tells the native module how to start itself again."""

import os
import sys

from isascope import _native


def register_launcher() -> None:
    """Graphs are laid out by a second process, which must find this very package."""
    folder = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    start = (
        "import sys; sys.path.append(sys.argv.pop(1)); from isascope import _native; "
        "sys.exit(_native.run(['isascope', *sys.argv[1:]]))"
    )
    _native.set_launcher(sys.executable, ["-I", "-S", "-c", start, folder])
