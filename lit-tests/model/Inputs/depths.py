"""Prints the depth of each exported kernel: depths.py FOLDER, which has a folder per program."""

import json
import re
import sys
from pathlib import Path

for path in sorted(Path(sys.argv[1]).glob("*/*.json")):
    nest = json.loads(path.read_text())
    tuples = [re.search(r"S\d+\[(.*?)\]", each["domain"])[1] for each in nest["statements"]]
    if "kernel" in nest["function"]:
        print(f"{path.parent.name}: depth {max(len(each.split(', ')) for each in tuples)}")
