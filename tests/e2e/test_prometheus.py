"""`show --format prometheus`, read by the Prometheus project's own Python parser."""

import re
import subprocess

import pytest
from prometheus_client.parser import text_string_to_metric_families

from monitor import BIN
from stacks.faults import FAULTY_BER, STALE_S, AgeingLink, publish


def samples(monitor):
    result = monitor.run("linkhealth", "show", "--format", "prometheus")
    assert result.returncode == 0 and result.stdout.endswith("\n")
    return samples_in(result.stdout)


def samples_in(text):
    """Also checks what that parser lets pass and node_exporter does not."""
    families = list(text_string_to_metric_families(text))
    assert len({family.name for family in families}) == len(families)
    assert all(family.documentation and family.type in ("gauge", "counter") for family in families)
    found = [sample for family in families for sample in family.samples]
    assert len({(sample.name, frozenset(sample.labels.items())) for sample in found}) == len(found)
    for sample in found:
        assert sample.timestamp is None
        assert all(re.fullmatch(r"[a-zA-Z][a-zA-Z0-9_]*", name) for name in (sample.name, *sample.labels))
    return found


def values(found, name):
    return [sample.value for sample in found if sample.name == name]


def test_a_fault_is_exported_with_exit_code_zero(monitor, host):
    link = AgeingLink(host)
    monitor.sample()
    link.run()
    found = samples(monitor)
    assert values(found, "linkhealth_port_state") == [2]
    assert values(found, "linkhealth_port_raw_ber") == pytest.approx([FAULTY_BER], rel=1e-3)
    assert values(found, "linkhealth_port_link_downs_total") == [0]
    assert "ber.raw" in [sample.labels["code"] for sample in found if sample.name == "linkhealth_finding_severity"]
    assert not [sample for sample in found if re.search("SIMMODULE|SIMCARD", str(sample.labels))]


def test_a_stale_snapshot_exports_unknown_and_no_readings(monitor, host):
    AgeingLink(host)
    publish(monitor)
    host.advance(STALE_S)
    found = samples(monitor)
    assert values(found, "linkhealth_host_state") == [3]
    assert not values(found, "linkhealth_port_raw_ber")


def test_a_file_that_could_not_be_written_whole_is_not_a_success(folder):
    (folder / "nothing").touch()
    with open("/dev/full", "w") as full:
        result = subprocess.run([BIN / "linkhealth", "show", "--format", "prometheus", "--input", folder / "nothing"],
                                stdout=full, stderr=subprocess.PIPE, text=True, timeout=60)
    assert result.returncode == 3 and "cannot write" in result.stderr
