"""The CPU that 8 simulated GB200s of 18 links add to a resident sweep, the stand-in library's own included."""

import sys
import tempfile
import time
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("sim", "e2e")]

from monitor import Monitor  # noqa: E402
from simgpu import Gpus, Growing  # noqa: E402
from simhost import Host  # noqa: E402

MEASURED_SWEEPS = 30
GROWTH = dict(sent_bytes=10**11, received_bytes=10**11, lane0_errors=900, lane1_errors=700, fec_bin0=10**9,
              fec_bin1=1500, fec_bin2=2, plr_sent=10**9, plr_received=10**9)


def cpu_ms(pid):
    """Of a process and its workers."""
    task = Path(f"/proc/{pid}/task/{pid}")
    own = int((task / "schedstat").read_text().split()[0]) / 1e6
    return own + sum(cpu_ms(child) for child in (task / "children").read_text().split())


def sweep(monitor, count, simulated_s):
    snapshot = monitor.state / "snapshot.json"
    for _ in range(count):
        monitor.host.advance(simulated_s)
        before, deadline = snapshot.exists() and snapshot.stat().st_mtime_ns, time.monotonic() + 60
        while (snapshot.exists() and snapshot.stat().st_mtime_ns) == before:
            assert time.monotonic() < deadline, "the sampler has stopped"
            time.sleep(0.005)


def cpu_ms_per_sweep(gpu_count, warming_minutes):
    with tempfile.TemporaryDirectory(prefix="lh-") as folder:
        host = Host(Path(folder) / "host")
        monitor = Monitor(host, Path(folder))
        monitor.configure(interval_s=0.25)
        gpus = Gpus(host, monitor.environment)
        for gpu in (gpus.add("GB200") for _ in range(gpu_count)):
            for link in range(18):
                gpu.store(link, {name: Growing(10**6, step) for name, step in GROWTH.items()})
        gpus.write()
        with monitor.resident() as sampler:
            sweep(monitor, warming_minutes, 60)
            before = cpu_ms(sampler.pid)
            sweep(monitor, MEASURED_SWEEPS, 10)
            used = cpu_ms(sampler.pid) - before
            assert len(monitor.show()["snapshot"]["readings"].get("ports", [])) == 18 * gpu_count
        return used / MEASURED_SWEEPS


def measure():
    added = cpu_ms_per_sweep(8, 130) - cpu_ms_per_sweep(0, 3)
    return [("CPU that 8 GPUs of 18 links add to a resident sweep, after 130 minutes of history (ms)", added, 15)]


if __name__ == "__main__":
    print(measure())
