"""The `proofmark` command."""

import os
import signal
import subprocess
import sys

from ._engine import EXECUTABLE


def main() -> None:
    command = [str(EXECUTABLE), *sys.argv[1:]]
    if sys.platform == "win32":
        # Windows cannot replace a process. The engine gets Ctrl-C from the console, and stops in order.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(EXECUTABLE, command)


if __name__ == "__main__":
    main()
