"""Simulated GPUs, through the real loader: what is read, and what a faulty library costs."""

import pytest
import simgpu
from monitor import Report, wait_until
from simgpu import Gpus, Refusal, packed_ber


@pytest.fixture
def gpus(host, monitor):
    return Gpus(host, monitor.environment)


def links(report):
    return [port for port in report["snapshot"]["readings"]["ports"] if port["kind"] == "gpu"]


@pytest.mark.parametrize("model, count, gbps", [("A100", 12, 200), ("H100 SXM", 18, 200), ("H100 PCIe", 18, 200),
                                                ("GB200", 18, 400)])
def test_a_healthy_gpu_shows_the_links_that_it_has_and_no_others(monitor, gpus, model, count, gbps):
    gpu = gpus.add(model, 2)
    report = monitor.show()
    assert report.outcome == ("OK",)
    assert len(links(report)) == 2 * count
    port = report.port("gpu1:3")
    assert (port["address"], port["link"]["value"]["speed_gbps"]) == (gpu.address, gbps)
    assert port["link"]["value"]["peer"].endswith(" 0000:05:00.0 link 35")
    assert "not checked: nvlink" not in monitor.check().stdout


def test_each_value_lands_in_its_place_and_a_refused_field_is_absent(monitor, gpus):
    gpus.add("GB200").count(2, lane0_errors=70_000, lane1_errors=5, raw_ber=packed_ber(4e-13), fec_bin0=10**12,
                            fec_bin2=9, plr_sent=10**9, plr_received=10**10, link_downs=1, recoveries=7,
                            symbol_ber=0xfee, effective_errors=Refusal(simgpu.UNKNOWN_ERROR))
    report = monitor.show()
    assert report.outcome == ("OK",)
    errors = report.port("gpu0:2")["errors"]["value"]
    assert errors["totals"] == dict(
        lane0_errors=70_000, lane1_errors=5, raw_errors=70_005, fec_bin0=10**12, fec_bin1=0, fec_bin2=9, link_downs=1,
        plr_sent=10**9, plr_resent=0, plr_received=10**10, plr_receive_errors=0, symbol_errors=0)
    assert errors["device_ratios"]["raw_errors"] == pytest.approx(4e-13, abs=0)
    assert errors["device_ratios"]["symbol_errors"] == errors["device_ratios"]["effective_errors"] == 0
    line, = [line for line in monitor.run("linkhealth-telegraf", input="\n").stdout.splitlines()
             if line.startswith("linkhealth_port,") and "port=gpu0:2" in line]
    assert "recoveries=7" in line


def test_a_library_with_few_functions_still_gives_state_and_errors(host, monitor):
    gpu = Gpus(host, monitor.environment, "minimal").add("A100", 2)
    assert len(links(monitor.show())) == 24
    gpu.count(11, replays=4)
    gpu.state(simgpu.DOWN, 2)
    report = monitor.after(60)
    assert report.finding("nvlink.errors")["subject"] == "gpu1:11"
    assert report.finding("nvlink.down")["subject"] == "gpu1:2"


def test_a_library_without_the_needed_functions_is_reported(host, monitor):
    host.add_card()
    Gpus(host, monitor.environment, "useless").add("A100")
    assert "lacks a function" in monitor.check().stdout


@pytest.mark.parametrize("fault, says", [
    ({"nvmlInit_v2": simgpu.VERSION_MISMATCH}, "does not match the driver"),
    ({"nvmlDeviceGetFieldValues": "crash"}, "crashed in nvml"),
    ({"nvmlDeviceGetFieldValues": "hang"}, "no answer"),
])
def test_a_faulty_library_costs_its_reader_alone(host, monitor, gpus, fault, says):
    card = host.add_card()
    gpus.add("H100 SXM")
    assert monitor.show().outcome == ("OK",)
    gpus.fault(**fault)
    host.advance(60)
    report = Report.of(monitor.run("linkhealth", "show", "--json", "--timeout", "5"))
    assert report["state"] == "UNKNOWN"
    assert says in str(report["findings"])
    assert report.port(card.label)["link"]["value"]["state"] == "up"
    gpus.fault()
    assert monitor.after(60).outcome == ("OK",)


def test_no_driver_is_not_applicable(host, monitor, gpus):
    host.add_card()
    gpus.add("H100 SXM", driver="")
    gpus.fault(nvmlInit_v2=simgpu.DRIVER_NOT_LOADED)
    result = monitor.check()
    assert result.returncode == 0 and "nvlink" not in result.stdout


def test_an_unloaded_driver_is_not_woken(host, monitor, gpus):
    host.add_card()
    (host.root / "sys/module").mkdir()
    gpus.add("H100 SXM", driver="")
    gpus.fault(nvmlInit_v2="crash")
    assert "nvlink" not in monitor.check().stdout


def test_a_driver_without_its_library_is_named(host, monitor, gpus):
    host.add_card()
    gpus.add("H100 SXM")
    monitor.configure(nvml="libnvidia-ml-absent.so.1")
    assert "nvlink not checked on" in (output := monitor.check().stdout) and "libnvidia-ml-absent.so.1" in output


def test_gpus_given_to_guests_or_outside_the_root_are_left_alone(monitor, gpus):
    gpus.add("H100 SXM")
    gpus.add("H100 SXM", driver="vfio-pci")
    gpus.add("H100 SXM", driver="")
    gpus.add("H100 SXM").remove()
    report = monitor.show()
    assert report.outcome == ("OK",) and len(links(report)) == 18


def test_counters_that_return_nothing_are_flagged(monitor, gpus):
    gpu = gpus.add("H100 SXM")
    monitor.show()
    gpu.count(4, **dict.fromkeys(simgpu.NVLINK4, Refusal(simgpu.NOT_SUPPORTED)))
    assert "gpu0:4: NVML gives no error counter" in monitor.after(60).finding("monitor.blind")["summary"]


def test_the_resident_sampler_finds_a_gpu_that_comes_back(host, monitor, gpus):
    gpu = gpus.add("GB200", 2)
    monitor.configure(interval_s=1)
    with monitor.resident():
        wait_until((monitor.state / "snapshot.json").exists)
        for status, outcome in (0, ("OK",)), (simgpu.GPU_IS_LOST, ("CRITICAL", "gpu.lost")), (0, ("OK",)):
            gpu.fail(status)
            wait_until(lambda: monitor.after(10).outcome == outcome)


def test_a_ber_that_returns_errors_is_a_gap(monitor, gpus):
    gpu = gpus.add("GB200")
    monitor.show()
    gpu.count(3, **dict.fromkeys(("symbol_errors", "symbol_ber"), Refusal(simgpu.UNKNOWN_ERROR)))
    report = monitor.after(60)
    assert report.port("gpu0:3")["errors"]["gap"]["reason"] == "failed"
    assert "gpu0:3: the link's BER cannot be read" in report.finding("monitor.blind")["summary"]


def test_a_bound_driver_that_is_not_loaded_has_failed(host, monitor, gpus):
    host.add_card()
    gpus.add("H100 SXM")
    assert monitor.show().outcome == ("OK",)
    gpus.fault(nvmlInit_v2=simgpu.DRIVER_NOT_LOADED)
    report = monitor.after(60)
    assert report["state"] == "UNKNOWN" and "NVML does not start" in str(report["findings"])


@pytest.mark.parametrize("status", [simgpu.NOT_SUPPORTED, simgpu.NO_PERMISSION])
@pytest.mark.parametrize("names", [["symbol_errors", "symbol_ber"], ["integrity_errors"], list(simgpu.NVLINK5)],
                         ids=["symbol", "integrity", "all"])
def test_counters_that_used_to_answer_are_missed_while_the_link_is_up(monitor, gpus, names, status):
    gpu = gpus.add("GB200")
    monitor.show()
    gpu.count(3, **dict.fromkeys(names, Refusal(status)))
    for _ in range(2):
        report = monitor.after(60)
        assert report.outcome == ("UNKNOWN", "monitor.blind")
        assert "gpu0:3" in report.finding("monitor.blind")["summary"]
    gpu.state(simgpu.ASLEEP, 3)
    assert monitor.after(60).outcome == ("OK",)
