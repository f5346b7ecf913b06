"""linkhealth.service, as far as it can be tried without starting a system service."""

import shutil
import socket
import subprocess

import pytest

from monitor import BIN, running
from stacks.server import shipped

UNIT = "systemd/linkhealth.service"


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_has_nothing_to_say_against_it(folder):
    unit = folder / "linkhealth.service"
    unit.write_text(shipped(UNIT, {"/usr/bin/linkhealth": BIN / "linkhealth"}))
    result = subprocess.run(["systemd-analyze", "verify", "--man=no", unit], capture_output=True, text=True)
    assert result.returncode == 0 and "linkhealth" not in result.stderr + result.stdout


def test_its_command_reports_ready_with_a_snapshot_and_feeds_the_watchdog(monitor, host, folder):
    host.add_card()
    monitor.configure(interval_s=1)
    [start] = [line for line in shipped(UNIT).splitlines() if line.startswith("ExecStart=")]
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(folder / "notify"))
        manager.settimeout(60)
        with running([BIN / "linkhealth", *start.split()[1:], *monitor.options],
                     env={**monitor.environment, "NOTIFY_SOCKET": str(folder / "notify")}) as sampler:
            assert b"READY=1" in manager.recv(100).split()
            assert (monitor.state / "snapshot.json").exists()
            assert b"WATCHDOG=1" in manager.recv(100).split()
    assert sampler.returncode == 0
    assert not (monitor.state / "snapshot.json").exists()
