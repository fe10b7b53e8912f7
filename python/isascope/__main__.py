"""The `isascope` command, and `python -m isascope`."""

import os
import signal
import sys

from isascope import _native


def _register_launcher() -> None:
    """Graphs are laid out by a second process, which must find this very package."""
    folder = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    start = (
        "import sys; sys.path.append(sys.argv.pop(1)); from isascope import _native; "
        "sys.exit(_native.run(['isascope', *sys.argv[1:]]))"
    )
    _native.set_launcher(sys.executable, ["-I", "-S", "-c", start, folder])


def main() -> int:
    # Python's own handler would wait for the command to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    _register_launcher()
    # Under the name of a tool that it replaces, the command acts as that.
    name = "isascope" if sys.argv[0] == __file__ else sys.argv[0]
    return _native.run([name, *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
