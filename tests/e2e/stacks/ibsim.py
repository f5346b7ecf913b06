"""A small fabric that ibsim simulates for the real InfiniBand tools."""

import os
import subprocess
import uuid
from pathlib import Path

from monitor import BIN, Report, running, wait_until
from simhost import SANITIZER_OPTIONS

# ibsim-run preloads a library that stands in for these. Should that ever fail, opensm must find nothing to manage.
HAS_REAL_INFINIBAND = any(map(os.path.exists, ["/dev/infiniband", "/sys/class/infiniband_mad"]))

CABLES = [("leaf", 1, "node1", 1, 4), ("leaf", 2, "node2", 1, 4), ("leaf", 3, "node3", 1, 1),
          ("leaf", 4, "node4", 1, 4), ("leaf", 5, "spine", 1, 4), ("spine", 2, "node5", 1, 4)]


def topology():
    ports = {}
    for one, port, other, other_port, lanes in CABLES:
        mode = f"w={1 if lanes == 1 else 2} s=4 e=2"
        ports.setdefault(one, []).append(f'[{port}] "{other}"[{other_port}] {mode}\n')
        ports.setdefault(other, []).append(f'[{other_port}] "{one}"[{port}] {mode}\n')
    return "\n".join(f'{"Hca 1" if name.startswith("node") else "Switch 8"} "{name}"\n' + "".join(lines)
                     for name, lines in ports.items())


class SimulatedFabric:
    def __init__(self, folder, monitor, stack):
        self.folder, self.monitor, self.stack = folder, monitor, stack
        self.socket = f"lh{uuid.uuid4().hex[:12]}"
        self.place = {"cwd": folder, "env": {
            "PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "IBSIM_SOCKNAME": self.socket, "SIM_HOST": "node1",
            "OSM_CACHE_DIR": str(folder), "OSM_TMP_DIR": str(folder), **SANITIZER_OPTIONS}}
        (folder / "net").write_text(topology())
        self.console = stack.enter_context(running(["ibsim", "-s", "net"], stdin=subprocess.PIPE, text=True, bufsize=1,
                                                   stdout=subprocess.DEVNULL, **self.place)).stdin
        wait_until(lambda: self.socket in Path("/proc/net/unix").read_text())
        assert "node5" in self.run("iblinkinfo").stdout

    def run(self, *command):
        return subprocess.run(["ibsim-run", *map(str, command)], capture_output=True, text=True, timeout=120,
                              stdin=subprocess.DEVNULL, **self.place)

    def start_subnet_manager(self):
        self.stack.enter_context(running(["ibsim-run", "opensm", "-F", "/dev/null", "-f", self.folder / "opensm.log"],
                                         stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, **self.place))
        wait_until(lambda: self.run("iblinkinfo").stdout.count("Active") == 2 * len(CABLES))

    def plant(self, node, port, counter, value):
        self.console.write(f'PerformanceSet "{node}"[{port}] PortCounters.{counter}={value}\n')
        wait_until(lambda: f"[{counter} == {value}]" in self.counters())

    def unplug(self, node, port, far):
        self.console.write(f'Unlink "{node}"[{port}]\n')
        wait_until(lambda: far not in self.run("iblinkinfo").stdout)

    def counters(self):
        return self.run("ibqueryerrors", "--skip-sl").stdout

    def report(self, verb, *options, after=300):
        self.monitor.host.advance(after)
        return Report.of(self.run(BIN / "linkhealth", verb, "--json", "--timeout", 60, *options, *self.monitor.options))

    def found(self, *arguments, **options):
        return {(finding["code"], finding["subject"]) for finding in self.report(*arguments, **options)["findings"]}
