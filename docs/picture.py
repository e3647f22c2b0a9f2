"""Redraws the README's picture from the real output: python docs/picture.py"""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

ROOT = Path(__file__).parents[1]
COMMAND = "triage plan examples/[1-5]*.md --release 2.13"

files = sorted((ROOT / "examples").glob("[1-5]*.md"))
command = [Path(sys.executable).with_name("triage"), "plan", *files, "--release", "2.13", "--classifier", "local"]
output = subprocess.run(command, env=os.environ | {"FORCE_COLOR": "1"}, capture_output=True, text=True, check=True)
console = Console(record=True, width=118, file=io.StringIO())
console.print(Text.from_ansi(output.stdout.rstrip()))
picture = console.export_svg(title=COMMAND, unique_id="triage")
(ROOT / "docs/plan.svg").write_text(re.sub(r"@font-face {.*?}", "", picture, flags=re.S))  # nothing to fetch
