"""The `rigfarm` command."""

import os
import shutil
import signal
import sys

from . import _native


def main() -> None:
    # Python's own handler would not run until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A Slurm task starts the installed script, which `python -m rigfarm` has to look for.
    is_module = sys.argv[0] == __file__
    script = shutil.which("rigfarm", path=os.path.dirname(sys.executable)) if is_module else sys.argv[0]
    sys.exit(_native.main(script and os.path.abspath(script), ["rigfarm", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
