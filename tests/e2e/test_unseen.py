"""What could not be seen is neither OK nor a fault of the hardware. All hosts and output are simulated."""

import json

import pytest
from ib_tools import Wiring
from monitor import judge
from saved import Output
from simgpu import VERSION_MISMATCH, Gpus
from test_logs import LINK_DOWN

EXPECTED_UP = '[[port]]\nmatch = "{}"\nexpect = {{ state = "up" }}\n'


def test_expected_nvlinks_are_not_missing_while_nvml_cannot_list_them(host, monitor):
    host.add_card()
    gpus = Gpus(host, monitor.environment)
    gpus.add("H100 SXM")
    gpus.fault(nvmlInit_v2=VERSION_MISMATCH)
    monitor.configure(EXPECTED_UP.format("gpu0:3"))
    assert monitor.show().outcome == ("UNKNOWN", "monitor.blind")
    monitor.configure(EXPECTED_UP.format("gpu0:3") + EXPECTED_UP.format("mlx5_9"))
    assert monitor.show().finding("link.missing")["subject"] == "mlx5_9"


def test_a_lost_gpus_expected_links_are_one_fault_with_it(host, monitor):
    Gpus(host, monitor.environment).add("H100 SXM", 2).fail()
    monitor.configure(EXPECTED_UP.format("gpu1:3"))
    assert monitor.show().outcome == ("CRITICAL", "gpu.lost")


@pytest.mark.parametrize("match, run, outcome", [
    ("mlx5_9", dict(reader="sysfs", card="feed:99:00.0", gap={"reason": "timed_out"}), ("UNKNOWN", "monitor.blind")),
    ("0xa1:1", dict(reader="nvswitch", gap={"reason": "failed"}), ("UNKNOWN", "monitor.blind")),
    ("mlx5_9", dict(reader="nvswitch", gap={"reason": "failed"}), ("CRITICAL", "link.missing"))])
def test_a_port_is_missing_only_if_its_reader_answered(host, monitor, folder, match, run, outcome):
    host.add_card()
    snapshot = monitor.sample()
    snapshot["readers"].append(run)
    assert judge(folder, json.dumps(snapshot), config=EXPECTED_UP.format(match)).outcome == outcome


@pytest.mark.parametrize("reader", ["kmsg", "fabric_manager"])
def test_nvlinks_are_not_fully_checked_without_the_logs(host, monitor, folder, reader):
    Gpus(host, monitor.environment).add("H100 SXM")
    snapshot = monitor.sample()
    assert judge(folder, json.dumps(snapshot), options=["--require", "nvlink"]).outcome == ("OK",)
    [log] = [run for run in snapshot["readers"] if run["reader"] == reader]
    log["gap"] = {"reason": "denied"}
    assert judge(folder, json.dumps(snapshot)).outcome == ("OK",)
    assert judge(folder, json.dumps(snapshot), options=["--require", "nvlink"]).outcome == ("UNKNOWN", "monitor.blind")


@pytest.mark.parametrize("errors, state", [(44000000, "UNKNOWN"), (0, "OK")])
def test_a_count_of_errors_without_a_time_is_no_ratio(folder, errors, state):
    assert judge(folder, f"Effective Physical Errors : {errors}\n")["state"] == state


@pytest.mark.parametrize("cable, state", [("Optical Module (separated)", "UNKNOWN"), ("Passive copper cable", "OK")])
def test_a_transceiver_without_rx_power_is_not_checked(folder, cable, state):
    output = Output().set({"Cable Type": cable, "Cable Technology": None, "Rx Power Current [dBm]": "N/A"})
    assert judge(folder, output.text)["state"] == "OK"
    assert judge(folder, output.text, options=["--require", "optics"])["state"] == state


def test_a_log_says_nothing_of_bit_errors(folder):
    assert judge(folder, LINK_DOWN, options=["--only", "ber"]).outcome == ("UNKNOWN", "monitor.blind")
    assert judge(folder, LINK_DOWN, options=["--only", "optics"]).outcome == ("OK",)


def test_a_sound_fabric_does_not_vouch_for_a_port_that_is_not_there(folder):
    wiring = Wiring()
    wiring.hosts(wiring.add("leaf", is_switch=True), "gpu1 mlx5_0", "gpu2 mlx5_0")
    assert judge(folder, wiring.iblinkinfo()).outcome == ("OK",)
    report = judge(folder, wiring.iblinkinfo(), options=["--port", "mlx5_9"])
    assert "nothing to judge for port mlx5_9" in report.finding("monitor.blind")["summary"]


def test_a_card_that_was_not_judged_has_no_state(host, monitor):
    chosen, _ = host.add_card(), host.add_card(trained=(5, 8))
    lines = monitor.run("linkhealth", "show", "--format", "prometheus", "--port", chosen.name).stdout.splitlines()
    [state] = [line for line in lines if line.startswith("linkhealth_card_state")]
    assert chosen.address in state


def test_a_mistyped_port_beside_a_real_one_is_named(host, monitor):
    host.add_card()
    assert "mxl5_1: --port matches nothing" in monitor.check("-v", "--port", "mlx5_0,mxl5_1").stdout
    assert "matches nothing" not in monitor.check("-v", "--port", "mlx5_0").stdout
