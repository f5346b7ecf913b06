"""The real iblinkinfo, ibqueryerrors and opensm on a fabric that ibsim simulates."""

import contextlib
import os
import subprocess
import uuid
from pathlib import Path

import pytest
from monitor import BIN, Report, judge, running, wait_until

# ibsim-run preloads a library that stands in for these. Should that ever fail, opensm must find nothing to manage.
pytestmark = pytest.mark.skipif(any(map(os.path.exists, ["/dev/infiniband", "/sys/class/infiniband_mad"])),
                                reason="this host has real InfiniBand devices")

CABLES = [("leaf", 1, "node1", 1, 4), ("leaf", 2, "node2", 1, 4), ("leaf", 3, "node3", 1, 1),
          ("leaf", 4, "node4", 1, 4), ("leaf", 5, "spine", 1, 4), ("spine", 2, "node5", 1, 4)]
NARROW = ("link.width", "node3:1 <-> leaf:3")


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
            "OSM_CACHE_DIR": str(folder), "OSM_TMP_DIR": str(folder)}}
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


@pytest.fixture
def unmanaged(folder, monitor):
    with contextlib.ExitStack() as stack:
        yield SimulatedFabric(folder, monitor, stack)


@pytest.fixture
def fabric(unmanaged):
    unmanaged.start_subnet_manager()
    return unmanaged


@pytest.mark.parametrize("verb", ["fabric", "show"])
def test_growth_is_found_held_and_let_go(fabric, verb):
    fabric.monitor.configure(fabric=True)
    noisy = ("counters.errors", "node2:1 <-> leaf:2")
    fabric.plant("leaf", 2, "PortRcvErrors", 5000)
    assert "since last clear" in fabric.report(verb).finding("counters.errors")["summary"]
    assert fabric.found(verb) == {NARROW}

    fabric.plant("leaf", 2, "PortRcvErrors", 5400)
    finding = fabric.report(verb).finding("counters.errors")
    assert (finding["state"], finding["summary"]) == (
        "CRITICAL", "400 new receive errors at the switch (limit 100) within an hour")
    assert fabric.found(verb, after=1500) == {NARROW, noisy}
    assert fabric.found(verb, after=600) == {NARROW}

    fabric.plant("leaf", 2, "PortRcvErrors", 300)
    assert fabric.found(verb) == {NARROW}
    fabric.plant("node4", 1, "SymbolErrorCounter", 900)
    fabric.plant("node5", 1, "LinkDownedCounter", 2)
    fabric.plant("leaf", 2, "LinkDownedCounter", 3)  # as from a reboot of node2
    assert fabric.found(verb) == {NARROW, ("counters.errors", "node4:1 <-> leaf:4"),
                                  ("link.flapping", "node5:1 <-> spine:2")}


def test_an_unplugged_cable_is_missed_for_a_while_and_with_a_plan_for_good(fabric, folder):
    gone = ("link.missing", "node4:1 <-> leaf:4")
    (folder / "plan.csv").write_text("switch,port,host,port\nleaf,4,node4,1\n")
    assert fabric.found("fabric", "--plan", folder / "plan.csv") == {NARROW}
    fabric.unplug("leaf", 4, "node4")
    assert fabric.found("fabric") == {NARROW, gone}
    assert fabric.report("fabric", "--plan", folder / "plan.csv").finding("link.missing")["state"] == "CRITICAL"
    assert fabric.found("fabric", after=5 * 3600) == {NARROW}
    assert fabric.found("fabric", "--totals", "--plan", folder / "plan.csv") == {NARROW, gone}


def test_scans_clear_no_counter(fabric):
    fabric.monitor.configure(fabric=True)
    fabric.plant("leaf", 2, "SymbolErrorCounter", 65535)
    fabric.plant("node4", 1, "LinkDownedCounter", 7)
    before = fabric.counters()
    for verb in ("fabric", "show"):
        assert ("counters.saturated", "node2:1 <-> leaf:2") in fabric.found(verb)
    assert fabric.counters() == before
    check = fabric.run(BIN / "check_linkhealth", "-t", 60, *fabric.monitor.options)
    assert check.returncode == 1 and "fabric_bad_cables'=2" in check.stdout


def test_saved_output_of_the_real_tools(fabric, folder):
    fabric.plant("node2", 1, "SymbolErrorCounter", 65535)
    counters = fabric.run("ibqueryerrors", "--report-port", "--data").stdout
    for command in (["iblinkinfo"], ["iblinkinfo", "-l", "-p"], ["ibnetdiscover"], ["ibnetdiscover", "--ports"]):
        report = judge(folder, fabric.run(*command).stdout, counters)
        assert {(finding["code"], finding["subject"]) for finding in report["findings"]} == {
            NARROW, ("counters.saturated", "node2:1 <-> leaf:2")}


def test_no_subnet_manager(unmanaged):
    report = unmanaged.report("fabric")
    assert report.finding("link.inactive")["cause"] == "no_subnet_manager"
    assert "got no answer" in report.finding("monitor.blind")["summary"]


def test_a_host_without_a_fabric_is_unknown_though_its_ports_are_sound(host, monitor):
    host.add_card()
    assert monitor.show().outcome == ("OK",)
    monitor.configure(fabric=True)
    assert monitor.after(60).outcome == ("UNKNOWN", "monitor.blind")
    assert monitor.run("linkhealth", "fabric").returncode == 3
