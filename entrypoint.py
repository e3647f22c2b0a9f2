"""What `action.yml` runs."""

import gc
import os
import sys

if __name__ == "__main__":
    # An event's run lasts about a second, so starting and ending the process are a good part of it.
    is_event = os.environ.get("GITHUB_EVENT_NAME") in ("issues", "issue_comment")
    if is_event:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # one issue does not repay numpy for starting its threads
        # PyJWT loads this if it can, to sign as an App. We are always given a token, so nothing is ever signed.
        sys.modules["cryptography"] = None  # type: ignore[assignment]
    gc.disable()  # what the imports create lives until the end, so there is no garbage among it
    from triage.action.main import main

    gc.freeze()
    gc.enable()
    code = main(os.environ)
    if is_event:
        sys.stdout.flush()
        os._exit(code)  # every file is closed by now, and taking the modules apart would only cost time
    sys.exit(code)
