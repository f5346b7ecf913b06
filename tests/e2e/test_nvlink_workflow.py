"""accept, explain, compare and capture on NVLinks, through the stand-in NVML library."""

import json

import pytest
from simgpu import ASLEEP, Gpus
from test_accept import DAY, accept, log
from test_explain import in_order


@pytest.fixture
def gpus(host, monitor):
    return Gpus(host, monitor.environment)


@pytest.mark.parametrize("model, without_counter", [("GB200", []),
                                                    ("H100 SXM", ["nvlink_bandwidth_loss", "nvlink_symbol_errors"])])
def test_sound_nvlinks_pass_once_a_day_has_been_seen(host, monitor, gpus, model, without_counter):
    gpus.add(model)
    log(host, "usb 1-1: new device")
    monitor.sample()
    host.advance(3600)
    early = accept(monitor)
    assert early.document["state"] == "UNKNOWN"
    assert early["nvlink_signal_integrity"]["more_s"] == early["nvlink_link_downs"]["more_s"] == DAY - 3600
    for _ in range(2):
        monitor.after(DAY / 2)
    late = accept(monitor)
    assert late.document["state"] == "OK"
    assert [name for name in late.having("not_applicable") if name.startswith("nvlink")] == without_counter


def test_an_unread_log_proves_nothing(host, monitor, gpus):
    gpus.add("GB200")
    monitor.sample()
    host.advance(DAY)
    checklist = accept(monitor)
    assert checklist.having("not_yet_provable") == [
        "nvlink_packet_loss", "nvlink_peer_resets", "nvlink_signal_integrity"]
    assert "more_s" not in checklist["nvlink_packet_loss"]


def test_a_bad_nvlink_fails_is_explained_and_is_seen_to_be_mended(folder, host, monitor, gpus):
    gpu = gpus.add("GB200")
    monitor.sample()
    gpu.count(3, symbol_errors=5000, plr_sent=10 ** 6, plr_resent=10 ** 3)
    host.advance(600)
    checklist = accept(monitor, "--archive", folder / "before")
    assert checklist["nvlink_symbol_errors"]["subjects"] == checklist["nvlink_bandwidth_loss"]["subjects"] == ["gpu0:3"]
    assert {"nvlink_symbol_errors", "nvlink_bandwidth_loss"} <= set(checklist.having("fail"))

    story = monitor.run("linkhealth", "explain").stdout
    in_order(story, "gpu0:3", "GB200", f"nvidia-smi nvlink -i {gpu.address} -l 3", "bandwidth loss 0.1%",
             "Last 24 hours", "errors after FEC", "To confirm", "1. drain the node")
    assert "fibre" not in story

    gpu.count(3, plr_sent=10 ** 7)
    host.advance(3600)
    monitor.run("linkhealth", "capture", folder / "after", "--timeout", "60")
    compared = monitor.run("linkhealth", "compare", "--json", folder / "before", folder / "after")
    ports = json.loads(compared.stdout)["ports"]
    assert {port["outcome"] for port in ports} == {"pass"}
    assert [(port["after"], row["quantity"]) for port in ports for row in port["changes"]
            if row["change"] == "better"] == [("gpu0:3", "symbol_ber")]


def test_an_older_nvlink_is_mended_when_its_replays_stop_for_an_hour(folder, host, monitor, gpus):
    def capture_after(seconds, replays, name):
        gpu.count(3, replays=replays)
        host.advance(seconds)
        monitor.run("linkhealth", "capture", folder / name, "--timeout", "60")
        return monitor.run("linkhealth", "compare", "--port", "gpu0:3", folder / "before", folder / name).stdout

    gpu = gpus.add("H100 SXM")
    monitor.sample()
    capture_after(600, 50, "before")
    assert "Not repaired" in capture_after(600, 90, "after")
    assert "needs 40 more minutes" in capture_after(600, 0, "after"), "a reset has cleared the counter"
    assert "Repair proven" in capture_after(2400, 0, "after")


@pytest.mark.parametrize("line, name", [
    ("NVRM: Xid (PCI:0009:01:00): 74, NVLink: fatal error detected on link 3(0x4, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0)",
     "Xid 74"),
    ("nvidia-nvswitch0: SXid (PCI:0000:86:00.0): 20034, Fatal, Link 33 LTSSM Fault Up", "SXid 20034")])
def test_a_fatal_event_fails_acceptance_for_the_whole_window(host, monitor, gpus, line, name):
    gpus.add("H100 SXM")
    host.advance(DAY)
    log(host, line)
    monitor.sample()
    assert monitor.after(7200).outcome == ("OK",)
    health = accept(monitor)["nvlink_health"]
    assert health["outcome"] == "fail" and name in health["detail"]
    host.advance(DAY)
    assert accept(monitor)["nvlink_health"]["outcome"] == "pass"


def test_only_an_event_since_before_speaks_against_a_repair(folder, host, monitor, gpus):
    def outcome_after(seconds, name):
        host.advance(seconds)
        monitor.run("linkhealth", "capture", folder / name, "--timeout", "60")
        compared = monitor.run("linkhealth", "compare", "--json", "--port", "gpu0:2", folder / "before", folder / name)
        return json.loads(compared.stdout)["ports"][0]["outcome"]

    gpu = gpus.add("GB200")
    line = f"NVRM: Xid (PCI:{gpu.address[:-2]}): 149, NETIR_LINK_DOWN Fatal XC0 i0 Link 02 (0x00400011 0x00000000)"
    monitor.sample()
    log(host, line)
    assert outcome_after(60, "before") == "fail"
    assert outcome_after(900, "after") != "fail"
    log(host, line)
    assert outcome_after(60, "again") == "fail"


@pytest.mark.parametrize("model, trouble", [
    ("H100 SXM", dict(crc_errors=10**7)), ("GB200", dict(integrity_errors=500)),
    ("GB200", dict(effective_errors=10**6)),
    ("GB200", "NVRM: knvlinkDiscoverPostRxDetLinks_GH100: Getting peer0's postRxDetLinkMask failed!")])
def test_trouble_fails_acceptance_for_the_whole_window(host, monitor, gpus, model, trouble):
    gpu = gpus.add(model)
    log(host, "usb 1-1: new device")
    monitor.sample()
    monitor.after(3600)
    log(host, trouble) if isinstance(trouble, str) else gpu.count(3, **trouble)
    assert monitor.after(60)["state"] != "OK"
    assert monitor.after(3 * 3600).outcome == ("OK",)
    assert accept(monitor).having("fail") == ["nvlink_health"]
    for _ in range(2):
        monitor.after(DAY / 2)
    assert accept(monitor).having("fail") == []


def test_a_sleeping_link_says_why_it_proves_nothing(monitor, gpus):
    gpus.add("GB200").state(ASLEEP)
    assert "asleep" in accept(monitor)["nvlink_symbol_errors"]["detail"]
