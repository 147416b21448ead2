import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from manual import ROOT, blocks
from stand_ins import square
from test_cli import in_process, json_lines
from wiresight.tools.workers import Crash, Workers

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra")
# Even with no dashboard and no usage statistics, Ray's API server asks the clouds' metadata addresses where it is.
HEAD = """
import sys, ray
from unittest.mock import patch
with patch("ray._private.node.Node.start_api_server"):
    cluster = ray.init(
        "local", num_cpus=2, num_gpus=0, include_dashboard=False, object_store_memory=80 * 2**20,
        _temp_dir=sys.argv[1], logging_level="error", log_to_driver=False,
    )
print(cluster.address_info["gcs_address"], flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module")
def address():
    with pytest.MonkeyPatch.context() as settings, TemporaryDirectory(dir="/tmp") as short_enough_for_sockets:
        settings.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on any system, this keeps Ray on loopback
        settings.setenv("RAY_USAGE_STATS_ENABLED", "0")
        settings.setenv("RAY_AUTH_MODE", "disabled")
        settings.setenv("PYTHONPATH", str(Path(__file__).parent))
        command = [sys.executable, "-c", HEAD, short_enough_for_sockets]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd="/") as head:
            found = head.stdout.readline().strip()
            assert found.startswith("127.0.0.1:")
            yield found


def test_results_keep_their_order_and_a_death_costs_one_item(address):
    results = [result for _, result in Workers(ray=address).map(square, ["slow", 1, "die", *range(2, 30)])]
    assert isinstance(results.pop(2), Crash) and results == [n**2 for n in range(30)]


def test_the_manuals_command_gives_what_this_process_does(address, monkeypatch):
    monkeypatch.chdir(ROOT)
    arguments = blocks("commands.md", "sh")[1].replace("127.0.0.1:6379", address).split()[1:]
    there, here = in_process(*arguments, "--workers", 1), in_process(*arguments[:-2])
    assert (there.exit_code, there.stdout) == (0, here.stdout) and len(json_lines(there.stdout)) == 2
