"""Logs through the built programs. All lines are synthesised."""

import json
import os
import subprocess

import pytest
from monitor import BIN, judge
from saved import Output
from test_accept import accept

LINK_DOWN = "NVRM: Xid (PCI:0009:01:00): 149, NETIR_LINK_DOWN Fatal XC0 i0 Link 02 (0x00400011 0x00000000)"


def log_record(host, sequence, message):
    (host.root / "dev").mkdir(exist_ok=True)
    with (host.root / "dev/kmsg").open("a") as log:
        log.write(f"4,{sequence},{int(host.uptime * 1e6)},-;{message}\n")


def test_a_hot_cage_is_reported_once_on_its_port_and_clears_unaided(host, monitor):
    first = host.add_card()
    second = host.add_card(beside=first)
    log_record(host, 0, "usb 1-1: new device")
    assert monitor.show().outcome == ("OK",)
    host.advance(60)
    for sequence, card in enumerate((first, second), 1):
        log_record(host, sequence, f"mlx5_core {card.address}: High temperature on sensors with bit set 2 0")
    report = monitor.after(60)
    assert report.outcome == ("WARNING", "optics.temperature")
    assert report.finding("optics.temperature")["subject"] == second.label
    assert monitor.after(1500).outcome == ("WARNING", "optics.temperature")
    assert monitor.after(400).outcome == ("OK",)


def test_an_xid_is_counted_once_however_often_the_log_is_read(host, monitor):
    host.add_card()
    log_record(host, 0, LINK_DOWN)
    assert monitor.show().outcome == ("CRITICAL", "nvlink.signal_integrity")
    assert [event["count"] for event in monitor.after(120)["snapshot"]["readings"]["events"]] == [1]


def test_fabric_manager_has_failed_until_it_starts(host, monitor):
    host.add_card()
    log = host.root / "var/log/fabricmanager.log"
    log.parent.mkdir(parents=True)
    log.write_text("[Mar 03 2025 10:20:30] [ERROR] [tid 9] long ago, aborting fabric manager\n")
    assert monitor.show().outcome == ("OK",)
    log.rename(log.with_suffix(".log.1"))
    log.write_text("[Mar 04 2025 10:20:30] [ERROR] [tid 9] no topology, aborting fabric manager\n")
    assert monitor.after(60).outcome == ("CRITICAL", "fabric_manager.failed")
    with log.open("a") as lines:
        lines.write("[Mar 04 2025 10:22:30] [INFO] [tid 9] Successfully configured all the available NVSwitches\n")
    assert monitor.after(60).outcome == ("OK",)


def test_a_fabric_manager_failure_outlasts_the_quiet_time_but_not_a_reboot(host, monitor):
    host.add_card()
    log = host.root / "var/log/fabricmanager.log"
    log.parent.mkdir(parents=True)
    log.write_text("")
    monitor.show()
    log.write_text("[Mar 04 2025 10:20:30] [ERROR] [tid 9] no topology, aborting fabric manager\n")
    monitor.after(60)
    assert monitor.after(7200).outcome == ("CRITICAL", "fabric_manager.failed")
    assert accept(monitor)["nvlink_health"]["outcome"] == "fail"
    host.reboot(900)
    assert "fabric_manager.failed" not in monitor.show().codes


def test_a_quiet_log_is_ok_and_prose_is_not_a_log(folder):
    assert judge(folder, "[    3.100000] usb 1-1: new device\n").outcome == ("OK",)
    assert judge(folder, f"Yesterday we saw {LINK_DOWN} twice.\n").outcome == ("UNKNOWN", "monitor.blind")


def test_a_log_past_the_size_limit_is_streamed_in_constant_memory(monkeypatch):
    # ASan would hold on to freed blocks and stack frames.
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "")
                       + ":quarantine_size_mb=0:detect_stack_use_after_return=0")

    def peak_kib(mebibytes):
        block = b"[ 9000.000000] usb 1-1: new device, and a few more words to fill\n" * 16384
        with subprocess.Popen([BIN / "linkhealth", "show", "--json", "--timeout", "120", "--input", "-"],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            for _ in range(mebibytes):
                process.stdin.write(block)
            with open(f"/proc/{process.pid}/status") as status:
                [peak] = [int(line.split()[1]) for line in status if line.startswith("VmHWM")]
            report = json.loads(process.communicate(LINK_DOWN.encode())[0])
        assert [finding["code"] for finding in report["findings"]] == ["nvlink.signal_integrity"]
        return peak

    assert peak_kib(128) < peak_kib(2) + 2048


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("opening", ["[ 9000.000000] ", "Mar  4 10:00:00 n1 kernel: ", ""])
@pytest.mark.parametrize("before, after", [(0, 20_000), (20_000, 0), (10_000, 10_000)])
def test_a_tools_output_is_judged_wherever_it_lies_in_a_long_log(folder, before, after, opening, line_end):
    quiet = f"{opening}usb 1-1: new device, and a few more words to fill the line\n"
    text = f"{opening}{LINK_DOWN}\n{quiet * before}{Output(effective_ber=1e-9).text}{quiet * after}"
    report = judge(folder, text.replace("\n", line_end))
    assert report.outcome == ("CRITICAL", "ber.effective", "nvlink.signal_integrity")


def test_a_tools_output_that_is_too_long_to_lie_beside_a_log_is_refused(folder):
    report = judge(folder, f"{LINK_DOWN}\n" + Output().text * 3000)
    assert "beside its log: larger than the limit of 4 MiB" in report.finding("monitor.blind")["summary"]
    assert "nvlink.signal_integrity" in report.codes


def test_a_long_log_without_time_stamps_is_read_to_its_end(folder):
    quiet = "mlx5_core 0000:18:00.0: firmware version: 28.40.1000\n"
    assert judge(folder, quiet * 200_000 + LINK_DOWN).codes == ["nvlink.signal_integrity"]
