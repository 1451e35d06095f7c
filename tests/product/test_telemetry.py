"""ONNX Runtime's telemetry is off before it loads. No test here lets it load with telemetry on."""

import os
import subprocess
import sys

import pytest

VARIABLE = "ORT_DISABLE_TELEMETRY"

# Prints the variable at the moment of the import, and stops there.
AT_IMPORT = f"""
import os, sys

class Watcher:
    def find_spec(self, name, path=None, target=None):
        if name == "onnxruntime":
            print(os.environ.get("{VARIABLE}"), flush=True)
            os._exit(0)

sys.meta_path.insert(0, Watcher())
import tabiya.runtime.inference
"""

IN_WORKER = f"""
import os
from tabiya.runtime.parallel.local import process_pool

with process_pool(1) as pool:
    print(pool.submit(os.getenv, "{VARIABLE}").result())
"""


def printed_by(script, setting=None):
    variables = {name: value for name, value in os.environ.items() if name != VARIABLE}
    variables |= {VARIABLE: setting} if setting else {}
    return subprocess.check_output([sys.executable, "-c", script], env=variables, text=True).strip()


@pytest.mark.parametrize("script", [AT_IMPORT, IN_WORKER], ids=["at import", "in a worker"])
def test_telemetry_is_off_unless_the_user_chose(script):
    assert printed_by(script) == "1"
    assert printed_by(script, setting="0") == "0"
