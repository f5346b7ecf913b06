"""Labels, the scheduler's state and site readers, on a simulated host."""

import json
import os
import shutil
import subprocess

import pytest
from simhost import TOP, put

as_root = pytest.mark.skipif(os.getuid() != 0, reason="only root refuses what others can write")
SCONTROL = ("NodeName=n1 Arch=x86_64 OS=Linux 6.8.0 #1 SMP AllocTRES= CfgTRES=cpu=8,mem=1G State=IDLE+DRAIN "
            "ThreadsPerCore=1 NextState=RESUME Reason=bad link ber=1e-4 [root@2026-01-05T10:00:00] Comment=x")


def node_of(monitor):
    return monitor.sample()["readings"]["node"]


@pytest.fixture
def state_file(folder, host, monitor):
    host.add_card(trained=(5, 8))
    monitor.configure(f'scheduler = {{ file = "{folder}/node" }}\n[labels]\nrack = "r12"')
    return folder / "node"


@pytest.mark.parametrize("text, expected", [
    ("state=alloc job=77", {"state": "alloc", "job": "77", "drained": False}),
    ('\ufeff# note\r\n State = "Cordoned"\r\nDrained: yes\r\nreason="a b=c"\r\n',
     {"state": "cordoned", "reason": "a b=c", "drained": True}),
    (SCONTROL, {"state": "idle+drain", "reason": "bad link ber=1e-4 [root@2026-01-05T10:00:00]", "drained": True}),
    ("STATE REASON\ndrained* bad cable\ndrained* bad cable\n",
     {"state": "drained", "reason": "bad cable", "drained": True}),
    ("idle~ none", {"state": "idle", "drained": False}),
    *((word, {"state": word, "drained": True}) for word in ("drain", "drng", "futr", "maint")),
])
def test_the_forms_of_a_state(state_file, monitor, text, expected):
    state_file.write_text(text)
    assert node_of(monitor)["value"] == expected


@pytest.mark.parametrize("text, why", [("", "empty"), ("Node n1 not found", "no state"), ("idle\ndrain", "several"),
                                       ("drained=perhaps", "yes or no"), pytest.param("x" * 20000, "limit", id="long")])
def test_an_unusable_state_is_a_gap_and_raises_nothing(state_file, monitor, text, why):
    state_file.write_text("idle")
    monitor.sample()
    state_file.write_text(text)
    assert why in node_of(monitor)["gap"]["detail"]
    report = monitor.show()
    assert report.codes == ["pcie.width"] and any(why in note for note in report["notes"])


def test_a_drained_node_is_still_judged_and_its_metrics_are_labelled(state_file, monitor):
    state_file.write_text("state=drain reason=repair")
    assert monitor.show().finding("pcie.width")["summary"].endswith("(node drained)")
    metrics = monitor.run("linkhealth", "show", "--format", "prometheus").stdout.splitlines()
    assert 'linkhealth_host_drained{rack="r12"} 1' in metrics
    assert all('rack="r12"' in line for line in metrics if not line.startswith("#"))


def test_the_slurm_example_with_stand_ins_for_slurm(folder, host, monitor):
    host.add_card()
    put(folder, scontrol=f"#!/bin/sh\necho '{SCONTROL}'", squeue="#!/bin/sh\necho 41; echo 42")
    script = shutil.copy(TOP / "packaging/slurm/linkhealth-slurm-state.sh", folder)
    for program in (folder / "scontrol", folder / "squeue", script):
        os.chmod(program, 0o755)
    monitor.environment["PATH"] = f"{folder}:{os.environ['PATH']}"
    monitor.config.write_text((TOP / "packaging/slurm/linkhealth.toml").read_text().replace(
        "/usr/share/linkhealth/slurm", str(folder)).replace("[readers]", '[readers]\ndisable = ["mlxlink"]'))
    node = node_of(monitor)["value"]
    assert (node["drained"], node["job"]) == (True, "41,42")
    if os.getuid() == 0:
        os.chmod(script, 0o757)
        assert "another user can write" in monitor.after(60).finding("monitor.blind")["summary"]


def build(folder, name, source):
    path = folder / f"{name}.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-Wall", "-Werror", "-I", TOP / "include", "-o", path, "-xc", "-"],
                   input=source, text=True, check=True)
    path.chmod(0o755)
    return path


def reader(body, version=1):
    return f"""#include <linkhealth/reader.h>
        int linkhealth_reader_version(void) {{ return {version}; }}
        int linkhealth_reader_read(const char* root, const char** text) {{ {body}; return 0; }}"""


@pytest.fixture
def example(folder, host):
    host.add_card()
    put(host.root / "run", uplink="1 0")
    return build(folder, "example", (TOP / "examples/site_reader/site_reader.c").read_text())


def test_the_example_gives_a_port_with_a_history(example, host, monitor):
    monitor.configure(site=[example])
    assert monitor.show().port("uplink")["link"]["value"]["state"] == "up"
    put(host.root / "run", uplink="1 3")
    assert monitor.after(120).finding("link.flapping")["subject"] == "uplink"
    (host.root / "run/uplink").unlink()
    monitor.after(120)
    report = monitor.after(120)
    assert report.outcome == ("UNKNOWN", "monitor.blind"), "a port whose reader fails is unknown, not gone"
    assert "No such file" in report.finding("monitor.blind")["summary"]


def test_each_faulty_object_is_reported_and_costs_no_other(example, folder, host, monitor):
    faults = {
        "bare": ("int other;", "no symbol linkhealth_reader_version"),
        "half": ("int linkhealth_reader_version(void) { return 1; }", "no symbol linkhealth_reader_read"),
        "newer": (reader("", version=2), "interface version 2"),
        "garbled": (reader('*text = "{oops"'), "unusable"),
        "misspelt": (reader("*text = " + json.dumps('{"prots": []}')), "prots"),
        "crashing": (reader("__builtin_trap()"), "crashed"),
        "hanging": (reader("int pause(void); pause()"), "no answer"),
    }
    objects = [build(folder, name, source) for name, (source, _) in faults.items()]
    monitor.configure(site=[*objects, folder / "absent.so", example], deadline_s=5)
    monitor.run("linkhealth", "sample", "--once")
    report = monitor.show()
    told = {finding["subject"]: finding["summary"] for finding in report["findings"]}
    assert "No such file" in told.pop("site:absent.so")
    for name, (_, words) in faults.items():
        assert words in told.pop(f"site:{name}.so")
    assert told == {} and report["state"] == "UNKNOWN"
    assert {port["label"]: port["state"] for port in report["ports"]} == {"mlx5_0:1": "OK", "uplink": "OK"}


@pytest.fixture
def site_says(folder, host, monitor):
    """Gives the report after a site reader has answered with one port."""
    host.add_card()
    monitor.configure(site=[build(folder, "echo", "#include <stdio.h>\n" + reader(
        f'static char all[999]; FILE* in = fopen("{folder}/said", "r"); *text = fgets(all, 999, in); fclose(in)'))])

    def say(**port):
        (folder / "said").write_text(json.dumps({"ports": [{"label": "uplink", **port}]}))
        return monitor.after(60)
    return say


UP = {"value": {"state": "up"}}


@pytest.mark.parametrize("port, words", [
    (dict(link={"state": "down"}), 'unknown key "state"'), (dict(lnk=UP), 'unknown key "lnk"'),
    (dict(link={"value": {"state": "DOWN"}}), 'unexpected value for "state"'),
    (dict(link=UP, counters={"value": {"totals": {"link_downs": "9"}}}), 'unexpected value for "link_downs"')])
def test_a_mistake_in_a_site_readers_answer_is_named(site_says, port, words):
    assert words in site_says(**port).finding("monitor.blind")["summary"]


@pytest.mark.parametrize("left_out", ["link", "errors"])
def test_a_group_that_a_site_reader_stops_giving_is_missed(site_says, left_out):
    port = dict(link=UP, errors={"value": {"totals": {"symbol_errors": 0}}})
    assert site_says(**port).outcome == ("OK",)
    del port[left_out]
    assert f"no longer gives its {left_out}" in site_says(**port).finding("monitor.blind")["summary"]


def test_a_site_port_with_a_known_label_is_that_port(site_says):
    port = site_says(label="mlx5_0:1", errors={"value": {"totals": {"symbol_errors": 0}}}).port()
    assert (port["link"]["source"], port["errors"]["source"]) == ("sysfs", "site")


@as_root
def test_root_refuses_an_object_that_another_user_could_replace(example, folder, monitor):
    (folder / "open").mkdir()
    (folder / "open").chmod(0o777)
    inside = shutil.copy(example, folder / "open/inside.so")
    (folder / "link.so").symlink_to(inside)
    os.chown(shutil.copy(example, folder / "owned.so"), 65534, 65534)
    monitor.configure(site=[inside, folder / "link.so", folder / "owned.so"])
    report = monitor.show()
    assert ["another user can write" in finding["summary"] for finding in report["findings"]] == [True] * 3
    assert [port["label"] for port in report["ports"]] == ["mlx5_0:1"]
