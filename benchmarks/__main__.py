"""Runs benchmarks, each in a fresh process: `python -m benchmarks [NAME...]`.

With no name, it times every feature beside the peers, which takes about a quarter of an hour.
"""

import os
import subprocess
import sys

from scripts.datasets import DATA, MODELS

TIMINGS = ("speed", "features", "scale", "http_overhead", "watch speed", "cameras")
ACCURACY = (
    "recognition",
    "detection",
    "enrolment",
    "animals",
    "doctor",
    "shifted_camera",
    "constants",
    "corrections",
    "facenet",
)

if not (DATA / "lfw").is_dir():
    sys.exit(f"The benchmarks need the face sets in {DATA}; see docs/reference/licences.md.")
# A forced BLAS kernel slows NumPy, for the peers as for us.
environment = {key: value for key, value in os.environ.items() if "OPENBLAS" not in key}
environment["FACEGAUGE_MODELS"] = str(MODELS)
for name in ACCURACY if sys.argv[1:] == ["accuracy"] else sys.argv[1:] or TIMINGS:
    print(f"\n## {name}", flush=True)
    module, *arguments = name.split()
    line = [sys.executable, "-m", f"benchmarks.{module}", *arguments]
    subprocess.run(line, env=environment, check=True)
