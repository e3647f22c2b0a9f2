"""What `action.yml` runs."""

import gc
import os
import sys

if __name__ == "__main__":
    # What the imports create lives until the end, so looking for garbage among it only slows the start and the exit.
    gc.disable()
    from triage.action.main import main

    gc.freeze()
    gc.enable()
    sys.exit(main(os.environ))
