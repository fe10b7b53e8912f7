"""The `isascope` command, and `python -m isascope`."""

import signal
import sys

from isascope import _native
from isascope._launcher import register_launcher


def main() -> int:
    # Python's own handler would wait for the command to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    register_launcher()
    # Under the name of a tool that it replaces, the command acts as that.
    name = "isascope" if sys.argv[0] == __file__ else sys.argv[0]
    return _native.run([name, *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
