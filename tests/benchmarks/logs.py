"""A simulated 1 GiB kernel log with an Xid in every 200 lines, beside grep."""

import tempfile
from pathlib import Path
from statistics import median

from metering import cpu_ms, peak_mib
from monitor import BIN

ORDINARY = ["[{0}.{1:06}] IPv6: ADDRCONF(NETDEV_CHANGE): veth{1:x}: link becomes ready\n",
            "[{0}.{1:06}] audit: type=1400 audit({0}.{1}:7): apparmor=\"STATUS\" operation=\"profile_load\" pid={1}\n"]
XID = "[{0}.{1:06}] NVRM: Xid (PCI:0000:18:00): 13, pid={1}, name=python3, Graphics SM Warp Exception on (GPC 1)\n"


def measure():
    block = "".join((XID if line % 200 == 0 else ORDINARY[line % 2]).format(1000 + line, line)
                    for line in range(100000)).encode()
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "kernel.log"
        with log.open("wb") as file:
            while file.tell() < 2**30:
                file.write(block)
        megabytes = log.stat().st_size / 1e6
        ours = [BIN / "linkhealth", "show", "--config", "/dev/null", "--input", log]
        # grep stops at the first match when its output is /dev/null.
        grep = ["sh", "-c", f"grep -c Xid {log} | cat"]
        speed, grep_speed = (1000 * megabytes / median(cpu_ms(command) for _ in range(3)) for command in (ours, grep))
        return [("MB per CPU second", speed, None), ("grep's", grep_speed, None),
                ("the target (200 MB/s or a third of grep's) over ours", min(200, grep_speed / 3) / speed, 1),
                ("peak memory, MiB", peak_mib(ours), 32)]
