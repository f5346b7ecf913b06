"""Links, GPUs, the fabric and PCIe that are there or not, on simulated GPUs."""

import pytest
from simgpu import ASLEEP, DOWN, HEALTHY_FABRIC_MASK, NOT_SUPPORTED, UP, Gpus, Refusal


@pytest.fixture
def gpus(host, monitor):
    return Gpus(host, monitor.environment)


def test_links_that_train_after_a_reboot_raise_nothing_until_they_stay_down(host, monitor, gpus):
    gpu = gpus.add("GB200")
    monitor.show()
    host.reboot(90)
    gpu.state(DOWN)
    gpu.set(fabric_state=2)
    assert monitor.show().outcome == ("OK",)
    gpu.state(UP, *range(17))
    gpu.set(fabric_state=3)
    assert monitor.after(300).outcome == ("OK",)
    report = monitor.after(300)
    assert report.outcome == ("CRITICAL", "nvlink.down") and report.finding("nvlink.down")["subject"] == "gpu0:17"


def test_a_link_must_stay_down(monitor, gpus):
    gpu = gpus.add("H100 PCIe")
    monitor.show()
    gpu.state(DOWN, 6)
    assert monitor.after(10).outcome == ("OK",)
    assert monitor.after(30).finding("nvlink.down")["subject"] == "gpu0:6"
    gpu.state(UP, 6)
    assert monitor.after(10).outcome == ("OK",)


def test_an_unbridged_card_is_healthy_unless_its_links_are_expected(monitor, gpus):
    gpus.add("A100 PCIe", 2)
    assert monitor.show().outcome == ("OK",)
    monitor.configure('[[port]]\nmatch = "gpu1:*"\nexpect = { state = "up" }')
    assert "all 12 NVLinks are down on GPU 1" in monitor.show().finding("nvlink.down")["summary"]


def test_a_baseboard_gpu_needs_its_links_from_the_first_sweep(monitor, gpus):
    gpus.add("A100").state(DOWN)
    gpus.add("A100").state(DOWN, 5)
    assert [(found["code"], found["subject"]) for found in monitor.show()["findings"]] == [
        ("nvlink.down", gpus[0].address), ("nvlink.down", "gpu1:5")]
    monitor.configure('[[port]]\nmatch = "gpu*"\nexpect = { state = "unused" }')
    assert monitor.show().outcome == ("OK",)


def test_one_gpu_in_a_guest_has_nothing_to_link_to(monitor, gpus):
    gpus.add("A100", guest=True).state(DOWN)
    assert monitor.show().outcome == ("OK",)


def test_sleep_and_mig_are_no_faults(monitor, gpus):
    gpus.add("GB200", 2)
    monitor.show()
    gpus[0].state(ASLEEP)
    gpus[1].state(DOWN)
    gpus[1].set(mig=1)
    assert monitor.after(600).outcome == ("OK",)


def test_a_link_that_is_no_longer_listed_is_down(monitor, gpus):
    gpu = gpus.add("H100 SXM", 2)
    monitor.show()
    gpu.state(Refusal(NOT_SUPPORTED), 9)
    monitor.after(30)
    assert monitor.after(30).finding("nvlink.down")["subject"] == "gpu1:9"


@pytest.mark.parametrize("loss", ["fail", "unlist", "remove"])
def test_a_missing_gpu_is_one_finding(monitor, gpus, loss):
    gpu = gpus.add("H100 SXM", 2)
    monitor.show()
    getattr(gpu, loss)()
    monitor.after(30)
    report = monitor.after(30)
    assert report.outcome == ("CRITICAL", "gpu.lost") and report.finding("gpu.lost")["subject"] == gpu.address
    assert report.port("gpu0:0")["link"]["value"]["state"] == "up"


@pytest.mark.parametrize("values, state, says", [
    (dict(fabric_state=2), "CRITICAL", "has not completed"),
    (dict(fabric_status=23), "CRITICAL", "NVML code 23"),
    (dict(fabric_mask=HEALTHY_FABRIC_MASK ^ 0x30), "CRITICAL", "a route is unhealthy"),
    (dict(fabric_mask=HEALTHY_FABRIC_MASK ^ 0x3), "WARNING", "bandwidth is degraded"),
    (dict(fabric_summary=3), "WARNING", "capacity is limited"),
])
def test_the_fabric_can_be_unusable_with_every_link_up(monitor, gpus, values, state, says):
    gpus.add("GB200").set(**values)
    report = monitor.show()
    assert report.outcome == (state, "nvlink.fabric") and says in report.finding("nvlink.fabric")["summary"]


def test_pcie_speed_counts_only_under_load_and_width_always(monitor, gpus):
    gpu = gpus.add("H100 PCIe")
    gpu.set(generation=1, pstate=8, load=30)
    assert monitor.show().outcome == ("OK",)
    gpu.set(generation=3, width=8, load=0, pstate=0)
    assert monitor.after(60).outcome == ("WARNING", "pcie.width")
    gpu.set(load=95)
    assert "Gen3 of Gen5" in monitor.after(60).finding("pcie.speed")["summary"]


def test_a_cloud_gpu_is_held_to_the_width_that_it_had(monitor, gpus):
    gpu = gpus.add("L40S", guest=True)
    gpu.set(width=8)
    assert monitor.show().outcome == ("OK",)
    gpu.set(width=4)
    assert "x4 of x8" in monitor.after(60).finding("pcie.width")["summary"]


@pytest.mark.parametrize("code, outcome", [(999, ("UNKNOWN", "nvlink.fabric")), (NOT_SUPPORTED, ("OK",))])
def test_a_fabric_query_that_fails_is_not_a_sound_fabric(monitor, gpus, code, outcome):
    gpus.add("GB200")
    gpus.fault(nvmlDeviceGetGpuFabricInfoV=code, nvmlDeviceGetGpuFabricInfo=code)
    assert monitor.show().outcome == outcome


@pytest.mark.parametrize("model, guest, mig, down", [
    ("A100", False, 0, True), ("GB200", False, 0, True), ("A100", False, 1, False), ("A100", True, 0, False),
    ("A100 PCIe", False, 0, False)])
def test_a_wired_gpu_that_lists_no_link_has_them_all_down(host, monitor, gpus, model, guest, mig, down):
    host.add_card()
    gpu = gpus.add(model, guest=guest)
    gpu.set(mig=mig)
    gpu.field(91, 0)
    gpu.state(Refusal(NOT_SUPPORTED))
    assert monitor.show().outcome == (("CRITICAL", "nvlink.down") if down else ("OK",))
