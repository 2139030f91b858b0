import re
import subprocess
import sys
from pathlib import Path

import comnivore

SCRIPT = """
from comnivore.estimators.saved import register_parts
from comnivore.storage.parts import PARTS
register_parts()
print(*PARTS, sep="\\n")
"""


def test_a_new_process_can_load_every_part():
    sources = [path.read_text() for path in Path(comnivore.__file__).parent.rglob("*.py")]
    declared = re.findall(r'(?m)^@part\("(.*)"\)', "".join(sources))
    known = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).splitlines()
    assert sorted(known) == sorted(declared)
