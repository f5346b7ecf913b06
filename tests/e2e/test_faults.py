"""The fault drill, in short. `./dev faults` runs the whole."""

import json
import os
import subprocess
import sys
from pathlib import Path

from simhost import TOP

KILLS = int(os.environ.get("LINKHEALTH_KILLS", 60))
OWN_MOUNTS = ["unshare", "--mount"] + ([] if os.getuid() == 0 else ["--map-root-user"])


def test_kills_and_a_full_disk_tear_no_snapshot_and_lose_no_event(folder):
    """Where there are no mount namespaces, as in most containers, only the short form may leave out the full disk."""
    can_mount = subprocess.run([*OWN_MOUNTS, "mount", "-t", "tmpfs", "none", folder]).returncode == 0
    assert can_mount or "LINKHEALTH_KILLS" not in os.environ, "the whole drill needs a mount namespace"
    drill = [sys.executable, "-B", Path(__file__).with_name("fault_drill.py"), folder, str(KILLS)]
    result = subprocess.run([*OWN_MOUNTS, *drill, "full-disk"] if can_mount else drill, stdout=subprocess.PIPE,
                            text=True, env={**os.environ, "PYTHONPATH": str(TOP / "tests/sim")})
    assert result.returncode == 0, result.stdout
    tally = json.loads(result.stdout.splitlines()[-1])
    print(tally)
    assert tally["kills"] == KILLS and bool(tally["runs that met a full disk"]) == can_mount
    assert all(tally[name] > 0 for name in ("drops", "snapshots parsed", "checks", "Telegraf batches"))
