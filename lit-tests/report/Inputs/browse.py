"""Prints the document that Chromium builds from a page: browse.py FRESH_FOLDER PAGE"""

import os
import subprocess
import sys
from pathlib import Path

profile, page = sys.argv[1:]
flags = [
    "--headless",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    f"--user-data-dir={profile}",
]
if os.geteuid() == 0:
    flags.append("--no-sandbox")  # Chromium's sandbox refuses to run as root.
subprocess.run(
    ["chromium", *flags, "--dump-dom", Path(page).resolve().as_uri()], check=True, timeout=300
)
