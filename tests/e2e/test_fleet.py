"""`linkhealth fleet` on snapshots of simulated hosts."""

import json
import os
import pty
import subprocess

import pytest

from monitor import BIN, Monitor, Report, run
from simfleet import Node, racked_nodes, sampled_snapshot, save_all
from simhost import Host


@pytest.fixture(scope="module")
def template():
    return sampled_snapshot(ports=2)


def fleet(*arguments, **options):
    return run("linkhealth", "fleet", "--config", "/dev/null", *arguments, **options)


def report_for(*arguments):
    return Report.of(fleet("--json", *arguments))


def found(report):
    return [(finding["host"], finding["subject"], finding["code"]) for finding in report["findings"]]


def shared(report):
    return [(each["share"], each["value"], each["faulty"], each["of"]) for each in report["shared_faults"]]


def test_snapshots_and_reports_are_named_by_their_hosts_and_judged_as_there(folder):
    monitors = []
    for name, width in (("sound", 16), ("half-seated", 8)):
        host = Host(folder / name / "root", name)
        host.add_card(trained=(5, width))
        monitors.append(Monitor(host, folder / name))
    monitors[0].sample()
    (monitors[0].state / "orders.json").write_text("{}")
    own = monitors[1].show()
    (folder / "report.txt").write_text(json.dumps(own))

    report = report_for(monitors[0].state, folder / "report.txt")
    assert (report["schema"], report["state"]) == (own["schema"], "CRITICAL")
    assert report["findings"] == [{"host": "half-seated", **finding} for finding in own["findings"]]
    assert [(host["host"], host["state"]) for host in report["hosts"]] == [("half-seated", "CRITICAL"), ("sound", "OK")]
    assert "not checked: ber on half-seated, sound" in fleet(monitors[0].state, folder / "report.txt").stdout
    assert report_for("--require", "ber", monitors[0].state).outcome == ("UNKNOWN", "monitor.blind")


def test_a_capture_is_judged_like_its_snapshot(host, monitor, folder):
    host.add_card(trained=(5, 8))
    monitor.run("linkhealth", "capture", "--timeout", "60", folder / "capture.json")
    assert found(report_for(folder / "capture.json")) == [("simulated-host", "feed:11:00.0", "pcie.width")]


def test_a_healthy_fleet_raises_nothing(template, folder):
    report = report_for(save_all(racked_nodes(template, 24), folder))
    assert report.outcome == ("OK",)
    assert report["outliers"] == report["mixed"] == report["shared_faults"] == report["notes"] == []
    assert (report["census"]["hosts"], report["census"]["nic_ports"]) == (24, 48)


def test_the_worst_links_come_first(template, folder):
    nodes = list(racked_nodes(template, 6))
    nodes[1].dirty_lane(0, ber=1.5e-5)
    nodes[2].dirty_lane(1, ber=3e-5)
    nodes[4].down(1)
    nodes[5].lane_ber(0, [1e-7] * 4)
    result = fleet("--top", 4, save_all(nodes, folder))
    assert result.returncode == 2 and result.stderr == ""
    rows = result.stdout.split("Worst links (4 of 12")[1].splitlines()[2:6]
    assert [row.split()[:3] for row in rows] == [["sim-05", "mlx5_1:1", "CRITICAL"], ["sim-03", "mlx5_1:1", "WARNING"],
                                                 ["sim-02", "mlx5_0:1", "WARNING"], ["sim-06", "mlx5_0:1", "OK"]]


def test_an_outlier_is_judged_against_like_links_and_raises_no_alarm(template, folder):
    nodes = list(racked_nodes(template, 12))
    for node in nodes[:3]:
        for index in (0, 1):
            node.module(index)["medium"] = "active_optical"
            node.lane_ber(index, [1e-7] * 4)
    nodes[5].lane_ber(1, [1e-7] * 4)
    nodes[6].light(0, [-3] * 4)
    nodes[7].module(0)["temperature_c"]["values"] = [66]
    nodes[8].lane_ber(0, [1e-13] * 4)
    report = report_for(save_all(nodes, folder))
    assert report.outcome == ("OK",)
    assert sorted((each["host"], each["measure"], each["among"]) for each in report["outliers"]) == [
        ("sim-06", "raw_ber", 18), ("sim-07", "rx_power_min_dbm", 18), ("sim-08", "module_temperature_c", 18)]


@pytest.mark.parametrize("part, trait, subject", [("module", "part_number", "mlx5_1:1"),
                                                  ("module", "firmware", "mlx5_1:1"),
                                                  ("card", "firmware", "feed:13:00.0")])
def test_an_odd_part_is_a_warning_and_a_second_kind_is_not(template, folder, part, trait, subject):
    nodes = list(racked_nodes(template, 12))
    getattr(nodes[3], part)(1)[trait] = "other"
    report = report_for(save_all(nodes, folder))
    assert (report["state"], found(report)) == ("WARNING", [("sim-04", subject, "inventory.mixed")])
    assert "other on 1 of 24" in report["findings"][0]["summary"]
    assert report_for("--only", "ber", folder).outcome == ("OK",)

    for node in nodes[:4]:
        getattr(node, part)(0)[trait] = getattr(node, part)(1)[trait] = "other"
    report = report_for(save_all(nodes, folder))
    assert report.outcome == ("OK",)
    assert [(variant["parts"], variant["odd"]) for variant in report["mixed"]] == [(16, False), (8, False)]


def test_parts_that_differ_for_a_reason_are_not_odd(folder):
    nodes = list(racked_nodes(sampled_snapshot(ports=5), 2))
    for node in nodes:
        node.module(4)["part_number"] = "STORAGE"
    nodes[0].module(0).update(part_number="LONGER", length_m=30)
    nodes[0].card(1).update(psid="OEM_0001", firmware="28.1.1")
    del nodes[0].module(2)["firmware"]
    nodes[1].module(3)["firmware"] = "known"
    nodes[1].snapshot["silences"] = [{"match": "mlx5_3:1", "until_unix_s": 4e9, "reason": "on order"}]
    report = report_for(save_all(nodes, folder))
    assert (report.outcome, report["census"]["silenced"]) == (("OK",), 1)


def test_error_ratios_by_model_and_firmware(template, folder):
    nodes = list(racked_nodes(template, 6))
    for node, ber in zip(nodes, (1e-8, 2e-8, 9e-8)):
        node.module(0)["firmware"] = "47.0.0"
        node.lane_ber(0, [ber] * 4)
    worst, *others = report_for(save_all(nodes, folder))["error_ratios"]
    assert (worst["model"], worst["firmware"], worst["links"]) == ("SIMVENDOR SIM-OSFP-400G", "47.0.0", 3)
    assert [worst["median_raw_ber"], worst["worst_raw_ber"]] == pytest.approx([2e-8, 9e-8], rel=0.01)
    assert sorted((part["role"], part["links"]) for part in others) == [("module", 9), ("nic", 12)]


def test_faults_in_one_rack_are_named_and_scattered_ones_are_not(template, folder):
    for faulty, expected in (((0, 1, 2, 3), [("rack", "r1", 4, 4)]), ((0, 1, 6, 11), []), ((5,), [])):
        nodes = list(racked_nodes(template, 16, in_a_rack=4))
        for index in faulty:
            nodes[index].dirty_lane(0)
            nodes[index].dirty_lane(1)
        assert shared(report_for(save_all(nodes, folder))) == expected


def scan_of(nodes, switch_of):
    """Half of the adapters are known by their description, and half by their GUID."""
    cables = []
    for index, node in enumerate(nodes):
        for port in (0, 1):
            node.card(port)["system_guid"] = f"0002:0000:{index:04x}:{port:04x}"
            named = {"node": f"{node.snapshot['host']} mlx5_{port}"} if index % 2 else {
                "node": "MT4129 ConnectX7", "guid": f"0x20000{index:04x}{port:04x}"}
            switch = {"node": switch_of(index, port), "port": index + 1, "is_switch": True}
            cables.append({"ends": [switch, {"port": 1, **named}], "link": {"state": "up"}})
    return {"value": {"cables": cables, "has_links": True, "nodes": len(cables), "ports_checked": 2 * len(cables)}}


@pytest.mark.parametrize("source", ["label", "peer", "scan", "part"])
def test_faults_that_share_a_switch_or_part_are_named(template, folder, source):
    def switch_of(index, port):
        return f"leaf{index // 4}" if source == "label" else f"leaf{index // 4}-{port}"

    nodes = list(racked_nodes(template, 16, in_a_rack=1))
    for index, node in enumerate(nodes):
        for port in (0, 1):
            if source == "label":
                node.snapshot["labels"]["switch"] = switch_of(index, port)
            elif source == "peer":
                node.ports[port]["phy"]["value"]["peer"] = switch_of(index, port)
    if source == "scan":
        nodes[9].snapshot["readings"]["fabric"] = scan_of(nodes, switch_of)
    for node in nodes[:4]:
        node.dirty_lane(0)
        if source == "part":
            node.module(0)["part_number"] = "BAD"
    expected = {"label": ("switch", "leaf0", 4, 8), "part": ("module", "SIMVENDOR BAD", 4, 4)}
    assert shared(report_for(save_all(nodes, folder))) == [expected.get(source, ("switch", "leaf0-0", 4, 4))]


def test_the_checklist_has_the_outcome_of_the_worst_host(template, folder):
    nodes = list(racked_nodes(template, 3))
    assert report_for(save_all(nodes, folder))["acceptance"]["state"] == "UNKNOWN"
    nodes[1].half_seated(0)
    nodes[2].age(86400)
    checklist = report_for(save_all(nodes, folder))["acceptance"]
    criteria = {each["id"]: (each["outcome"], each["passed"], each.get("hosts")) for each in checklist["criteria"]}
    assert checklist["state"] == "CRITICAL"
    assert criteria["pcie"] == ("fail", 1, ["sim-02"])
    assert criteria["optics"] == ("pass", 2, None)
    assert criteria["snapshots"] == ("not_yet_provable", 2, ["sim-03"])


def test_unreadable_snapshots_are_listed_and_the_rest_are_judged(template, folder):
    save_all(racked_nodes(template, 2), folder / "deep/down")
    causes = {"cut.json": (template[:900].encode(), "cut or broken"), "empty.json": (b"", "empty"),
              "other.JSON": (b"[1]", "not a linkhealth snapshot"), "wide.json": (template.encode("utf-16"), "UTF-16"),
              "later.json": (b'{"format": 99, "readings": {}}', "format 99")}
    for name, (content, _) in causes.items():
        (folder / name).write_bytes(content)
    (folder / "notes.txt").write_text("not looked at")
    (folder / "deep/loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.json")
    report = report_for(folder, folder / "absent")
    assert report["state"] == "UNKNOWN" and report["census"]["hosts_by_state"]["OK"] == 2
    summaries = {os.path.basename(finding["host"]): finding["summary"] for finding in report["findings"]}
    assert "No such file" in summaries.pop("absent")
    assert summaries.keys() == causes.keys() and all(causes[name][1] in text for name, text in summaries.items())


def test_an_expected_host_without_a_snapshot_is_unknown(template, folder):
    save_all([Node(template, name) for name in ("node1.example.org", "node2", "node3.east", "node10")], folder / "all")
    (folder / "all/10.0.0.9.json").write_text(json.dumps(Node(template, "reached-by-address").snapshot))
    hosts = folder / "hosts"
    hosts.write_text("\ufeff# row B\r\nNODE1\r\n\r\nnode2.example.org, node10 # spare\r\n10.0.0.9\r\n")
    assert report_for(folder / "all", "--hosts", hosts).outcome == ("OK",)
    hosts.write_text("node1\nnode4\nnode4\nnode3.west\n10.0.0.8\n")
    report = report_for(folder / "all", "--hosts", hosts)
    assert found(report) == [(name, name, "monitor.blind") for name in ("10.0.0.8", "node3.west", "node4")]
    assert report["state"] == "UNKNOWN" and report["census"]["not_judged"] == 3


@pytest.mark.parametrize("content, cause", [
    (b"node[1-4]", "expand it"), (b"# none\n", "names no host"), ("node1".encode("utf-16"), "UTF-16"),
    pytest.param(b"n " * 100_001, "limit", id="too many")])
def test_an_unusable_list_of_hosts_is_refused(folder, content, cause):
    (folder / "hosts").write_bytes(content)
    result = fleet(folder, "--hosts", folder / "hosts")
    assert (result.returncode, result.stdout) == (3, "") and cause in result.stderr


def test_nothing_to_judge_is_unknown(folder):
    assert report_for(folder).outcome == ("UNKNOWN", "monitor.blind")
    assert fleet().returncode == fleet(folder, "--inventory", "xml").returncode == 3


def test_a_snapshot_as_users_save_it_gives_the_same(template, folder):
    node = Node(template, "saved")
    node.down(0)
    (folder / "0.json").write_bytes(("\ufeff$ cat snapshot.json\n\x1b[1m" + json.dumps(node.snapshot, indent=2))
                                    .replace("\n", "\r\n").encode())
    assert found(report_for(folder)) == [("saved", "mlx5_0:1", "link.down")]


def test_a_stale_snapshot_is_not_believed(template, folder):
    nodes = list(racked_nodes(template, 3))
    nodes[0].down(0)
    nodes[0].age(2 * 3600)
    report = report_for(save_all(nodes, folder))
    assert (report["state"], found(report)) == ("UNKNOWN", [("sim-01", "sim-01", "monitor.stale")])
    assert report_for("--max-age", "3h", folder).outcome == ("CRITICAL", "link.down")


def test_neither_an_archive_nor_one_fast_clock_makes_a_fleet_stale(template, folder):
    for ages, note in (((30 * 86400,) * 3, "30.0 days old"), ((0, 0, -86400), "ahead of this clock")):
        nodes = list(racked_nodes(template, 3))
        for node, age in zip(nodes, ages):
            node.age(age)
        report = report_for(save_all(nodes, folder))
        assert report.outcome == ("OK",) and note in report["notes"][0]


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_snapshots_of_a_host_the_newer_counts(template, folder, order):
    old, new = Node(template, "twice"), Node(template, "twice")
    old.down(0)
    old.age(60)
    report = report_for(save_all([old, new][::order], folder))
    assert (report.outcome, len(report["hosts"])) == (("OK",), 1)
    assert "2 snapshots" in report["notes"][0]


def test_what_is_not_in_the_output_is_said(template, folder):
    save_all(racked_nodes(template, 1), folder)
    result = fleet("--html", folder / "absent/page.html", folder)
    assert result.returncode == 3 and "cannot write the page" in result.stderr and result.stdout.startswith("fleet: OK")
    (folder / "cut.json").write_text("{")
    result = fleet("--inventory", "csv", folder)
    assert result.returncode == 3 and "not in the inventory" in result.stderr


def test_a_terminal_sees_progress(template, folder):
    screen, terminal = pty.openpty()
    subprocess.run([BIN / "linkhealth", "fleet", "--config", "/dev/null", save_all(racked_nodes(template, 3), folder)],
                   stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    assert b"] 0 of 3 snapshots" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
