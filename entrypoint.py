"""What `action.yml` runs."""

import os
import sys

from triage.action.main import main

if __name__ == "__main__":
    sys.exit(main(os.environ))
