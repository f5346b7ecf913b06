"""`linkhealth fleet --html` on 1,000 and 10,000 simulated hosts of 8 ports, one in a hundred with a dirty lane."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from simfleet import racked_nodes, sampled_snapshot
from simhost import BUILD

FEW, MANY = 1000, 10000


def judge(snapshots, hosts, page):
    """Seconds, peak MiB and the page's MiB."""
    start = time.monotonic()
    with subprocess.Popen([BUILD / "bin/linkhealth", "fleet", "--config", "/dev/null", "--html", page, snapshots],
                          stdout=subprocess.PIPE, text=True) as process:
        report = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    seconds = time.monotonic() - start
    assert report.startswith(f"fleet: WARNING, {hosts} hosts, {8 * hosts} ports;"), report[:2000]
    return seconds, usage.ru_maxrss / 2 ** 10, page.stat().st_size / 2 ** 20


def measure():
    with tempfile.TemporaryDirectory() as folder:
        snapshots, page = Path(folder, "snapshots"), Path(folder, "fleet.html")
        for index, node in enumerate(racked_nodes(sampled_snapshot(), MANY)):
            if index % 100 == 0:
                node.dirty_lane(index % 8)
            node.save(snapshots / str(index // FEW) / f"{index}.json")
        few_s, few_mib, _ = judge(snapshots / "0", FEW, page)
        many_s, many_mib, page_mib = judge(snapshots, MANY, page)
        snapshot_kib = (snapshots / "0/1.json").stat().st_size / 2 ** 10
    return [("fleet: one host's snapshot, KiB", snapshot_kib, None),
            (f"fleet: {FEW:,} hosts of 8 ports, s", few_s, None),
            (f"fleet: {FEW:,} hosts, peak MiB", few_mib, None),
            (f"fleet: {MANY:,} hosts of 8 ports, s", many_s, 10),
            (f"fleet: {MANY:,} hosts, peak MiB", many_mib, 1024),
            (f"fleet: time per host at {MANY:,} over that at {FEW:,}", many_s / MANY / (few_s / FEW), 1.5),
            (f"fleet: page for {MANY:,} hosts, MiB", page_mib, 10)]
