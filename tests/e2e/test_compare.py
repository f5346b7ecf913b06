"""linkhealth compare, on synthesised mlxlink output and a simulated host."""

import json
import re

import pytest
from monitor import run
from saved_link import HEALTHY, ONE_BAD_LANE, saved


def compare(before, after, *options):
    result = run("linkhealth", "compare", "--json", "--config", "/dev/null", before, after, *options)
    return result.returncode, {port["before"]: port for port in json.loads(result.stdout)["ports"]}


def changed(port):
    return {(row["quantity"], row.get("lane")): row["change"] for row in port["changes"]
            if row["change"] != "no_significant_change"}


@pytest.fixture
def before(folder):
    return saved(folder, "before", (600, ONE_BAD_LANE), rx=(1, 1, -6, 1))


def test_a_cleaned_lane_is_better_and_proven_after_the_minutes_asked_for(folder, before):
    early = saved(folder, "after", (2, HEALTHY), rx=(1.4, 1, 0.8, 1))
    code, ports = compare(before, early)
    assert code == 0
    assert changed(ports["before"]) == dict.fromkeys([("raw_ber", None), ("raw_ber", 2), ("rx_power_dbm", 2)], "better")
    # No error in 3 / (1e-14 * 425e9) seconds proves the limit.
    assert (ports["before"]["outcome"], ports["before"]["more_s"]) == ("not_yet_provable", 705 - 120)
    assert "needs 10 more minutes" in run("linkhealth", "compare", before, early).stdout
    assert "Repair proven" in run("linkhealth", "compare", before, saved(folder, "after", (12, HEALTHY))).stdout


def test_counters_that_continue_are_judged_by_their_difference(folder, before):
    code, ports = compare(before, saved(folder, "after", (600, ONE_BAD_LANE), (20, HEALTHY), drops=2))
    assert ports["before"]["by_difference"] and ports["before"]["outcome"] == "pass"
    assert changed(ports["before"])["raw_ber", 2] == "better"
    assert (code, ports["before"]["lingering"]) == (1, ["ber.raw"]), "AFTER's own totals are still over the limit"
    text = run("linkhealth", "compare", before, folder / "after").stdout
    assert "Repair proven" in text and "AFTER still has ber.raw" in text and "The exit code is 1" in text


def test_a_long_clean_past_does_not_dilute_a_new_fault(folder):
    _, ports = compare(saved(folder, "before", (60000, HEALTHY)),
                       saved(folder, "after", (60000, HEALTHY), (5, ONE_BAD_LANE), rx=(1, 1, -0.5, 1)))
    assert ports["before"]["outcome"] == "fail" and "since BEFORE" in ports["before"]["detail"]
    assert changed(ports["before"]) == dict.fromkeys([("raw_ber", None), ("raw_ber", 2), ("rx_power_dbm", 2)], "worse")


def test_a_few_errors_more_or_less_are_no_change(folder):
    _, ports = compare(saved(folder, "before", (600, HEALTHY), effective=3),
                       saved(folder, "after", (500, (1.5e-9,) * 4)))
    assert changed(ports["before"]) == {}


def test_an_unchanged_fault_is_not_repaired(before):
    result = run("linkhealth", "compare", before, before)
    assert result.returncode == 1 and "Not repaired" in result.stdout and "better" not in result.stdout


def test_a_link_that_flapped_must_hold_for_an_hour(folder):
    before = saved(folder, "before", (100, HEALTHY), drops=40)
    outcomes = [compare(before, saved(folder, "after", (100 + minutes, HEALTHY), drops=drops))[1]["before"]
                for minutes, drops in ((20, 41), (61, 41), (61, 50))]
    assert [(port["outcome"], port.get("more_s")) for port in outcomes] == [
        ("not_yet_provable", 2400), ("pass", None), ("fail", None)]


def test_a_reading_without_the_module_does_not_prove_an_optical_repair(folder, before):
    after = saved(folder, "after", (60, HEALTHY))
    after.write_text("\n\n".join(part for part in after.read_text().split("\n\n") if "Module Info" not in part))
    assert compare(before, after)[1]["before"]["outcome"] == "not_yet_provable"


@pytest.mark.parametrize("code, section", [
    ("eye.margin", "\nEYE Opening Info\n----------------\nLast FOM : 107,40,88,101\n"),
    ("fec.tail", "\nHistogram of FEC Errors\n-----------------------\n" + "".join(
        f"Bin {symbols} : [{symbols}] {10 ** (14 - symbols) if symbols < 15 else 0}\n" for symbols in range(16)))])
def test_a_repair_is_not_proven_without_the_section_that_showed_the_fault(folder, code, section):
    before = saved(folder, "before", (600, HEALTHY))
    before.write_text(before.read_text() + section)
    port = compare(before, saved(folder, "after", (60, HEALTHY)))[1]["before"]
    assert (port["outcome"], port["detail"]) == ("not_yet_provable", f"AFTER lacks the readings behind {code}")


def test_a_raw_ber_repair_is_not_proven_without_raw_errors(folder, before):
    after = saved(folder, "after", (60, HEALTHY))
    after.write_text(re.sub(r"(?m)^(Raw.*: ).*", r"\1N/A", after.read_text()))
    port = compare(before, after)[1]["before"]
    assert (port["outcome"], port["detail"]) == ("not_yet_provable", "AFTER lacks the readings behind ber.raw")


def test_an_unusable_file_is_named(folder, before):
    (folder / "notes").write_text("it seems better now\n")
    result = run("linkhealth", "compare", before, folder / "notes")
    assert result.returncode == 3 and "notes" in result.stderr and result.stdout == ""


def test_ports_of_snapshots_pair_by_address_though_renamed(folder, host, monitor):
    sound, mended = host.add_card(fwctl=True), host.add_card(fwctl=True)
    sound.ndr_link()
    mended.ndr_link(rx_dbm=(1, -5, 1, 1))
    monitor.run("linkhealth", "capture", folder / "before", "--timeout", "60")
    sound.ndr_link(seconds=5400)
    mended.ndr_link(seconds=5400)
    mended.rename("ib7")
    host.advance(1800)
    monitor.run("linkhealth", "capture", folder / "after", "--timeout", "60")
    code, ports = compare(folder / "before", folder / "after")
    assert code == 0 and changed(ports["mlx5_0:1"]) == {}
    assert ports["mlx5_1:1"]["after"] == "ib7:1" and changed(ports["mlx5_1:1"]) == {("rx_power_dbm", 1): "better"}
    assert list(compare(folder / "before", folder / "after", "--port", sound.address)[1]) == ["mlx5_0:1"]
