"""linkhealth capture and its replay, on a simulated host."""

import json

import pytest
from monitor import Report, run
from saved_link import ONE_BAD_LANE, saved

SITE = """
[labels]
rack = "r12"
[[port]]
match = "mlx5_0"
expect = { speed_gbps = 800 }
[[limit]]
chip_temperature_c = { warning = 50, critical = 60 }
"""


def replay(file, *options):
    return Report.of(run("linkhealth", "show", "--json", "--input", file, *options))


def verdict(report):
    return [report[key] for key in ("state", "findings", "coverage", "ports")]


@pytest.fixture
def capture(folder, host, monitor):
    host.add_card(fwctl=True).ndr_link(lane_ber=ONE_BAD_LANE)
    monitor.configure(SITE)

    def take(*options):
        assert monitor.run("linkhealth", "capture", folder / "capture", "--timeout", "60", *options).returncode == 0
        return folder / "capture"
    return take


def test_a_capture_replays_under_its_own_limits_unless_others_are_given(capture, monitor):
    file, live = capture(), monitor.show()
    assert live.outcome == ("CRITICAL", "ber.raw", "link.speed", "nic.temperature")
    assert verdict(replay(file)) == verdict(live)
    assert run("check_linkhealth", "--input", file).returncode == 2
    assert replay(file, "--config", "/dev/null").outcome == ("WARNING", "ber.raw")
    assert json.loads(file.read_text())["version"] in run("linkhealth", "--version").stdout


def test_a_stored_configuration_names_no_program_to_run(capture, folder):
    file = capture()
    document = json.loads(file.read_text())
    document["configuration"]["toml"] = ["[readers]", f'scheduler = {{ command = ["/bin/touch", "{folder}/ran"] }}']
    file.write_text(json.dumps(document))
    assert replay(file).outcome == ("WARNING", "ber.raw") and not (folder / "ran").exists()
    document["configuration"]["toml"] = ["[[limit]]", "nonsense = 1"]
    file.write_text(json.dumps(document))
    assert "nonsense" in replay(file).finding("monitor.blind")["summary"]


def test_the_mask_reaches_free_text_and_keeps_the_verdict(capture, folder, host, monitor):
    uuid = "5f1c2a90-77aa-4b1e-9c3d-0123456789ab"
    (folder / "node").write_text(f"state=drain\nreason=SIMULATED-HOST_1 simmodule000 0x200000000000001 GPU-{uuid}\n")
    monitor.configure(f'scheduler = {{ file = "{folder}/node" }}{SITE}')
    secrets = ["simulated-host", "simmodule000", "simcard0000", "0200:0000:0000:0001", "200000000000001", uuid,
               (host.root / "proc/sys/kernel/random/boot_id").read_text().strip()]
    plain = capture().read_text().lower()
    assert all(secret in plain for secret in secrets)
    file = capture("--mask")
    assert [secret for secret in secrets if secret in file.read_text().lower()] == []

    masked = replay(file)
    assert masked.outcome == monitor.show().outcome
    readings = masked["snapshot"]["readings"]
    name, serial, guid, _ = readings["node"]["value"]["reason"].split()
    assert (name, serial) == (masked["snapshot"]["host"] + "_1", masked.port()["module"]["value"]["serial"])
    assert int(guid, 16) == int(readings["cards"][0]["identity"]["value"]["system_guid"].replace(":", ""), 16)


def test_saved_output_and_logs_can_be_captured_and_piped(folder):
    (folder / "log").write_text("[ 9000.000000] NVRM: Xid (PCI:0009:01:00): 79, GPU has fallen off the bus.\n")
    inputs = ["--input", saved(folder, "port", (60, ONE_BAD_LANE)), "--input", folder / "log"]
    captured = run("linkhealth", "capture", "--mask", *inputs).stdout
    assert "MADE-UP" not in captured
    replayed = Report.of(run("linkhealth", "show", "--json", "--input", "-", input=captured))
    assert verdict(replayed) == verdict(Report.of(run("linkhealth", "show", "--json", *inputs)))


def test_a_file_that_cannot_be_written_is_an_error(folder):
    result = run("linkhealth", "capture", folder / "absent/file", "--input", saved(folder, "port", (60, ONE_BAD_LANE)))
    assert result.returncode == 3 and "absent/file" in result.stderr
