"""Nothing leaves the machine once the models are there."""

WATCHED = """
import os, sys
def watch(event, arguments):
    if event.startswith("socket.") or event in ("subprocess.Popen", "os.fork"):
        print("SEEN", event)
sys.addaudithook(watch)
for name in ("CI", "TF_BUILD", "JENKINS_URL"):  # OpenVINO sends no usage event under these
    os.environ.pop(name, None)
"""

DEMO = """
from facegauge.cli.app import main
try:
    main(["demo"])
except SystemExit as stop:
    assert not stop.code
assert not [name for name in sys.modules if "telemetry" in name or ".ovc" in name]
if os.path.isdir("/proc/self/fd"):  # native code opens sockets without telling Python
    for entry in os.scandir("/proc/self/fd"):
        if int(entry.name) > 2 and os.readlink(entry.path).startswith("socket:"):
            print("SEEN", entry.name)
"""


def test_the_main_job_opens_no_socket_and_starts_no_process(python):
    output = python(WATCHED + DEMO)
    assert "Barack Obama" in output
    assert "SEEN" not in output


def test_that_watch_would_notice_a_socket(python):
    assert "SEEN" in python(WATCHED + "import socket; socket.socket().close()")


def test_a_host_program_can_still_reach_openvinos_converter(python, demo):
    # A stand-in takes the converter's place, as importing the real one would send its event.
    program = """
import importlib.util, sys, types
import facegauge
facegauge.verify(sys.argv[1], sys.argv[1])
import openvino
assert importlib.util.find_spec("openvino.tools.ovc")
sys.modules["openvino.tools.ovc"] = types.SimpleNamespace(convert_model="the converter")
print(openvino.convert_model)
"""
    assert python(program, demo["biden"]) == "the converter\n"
