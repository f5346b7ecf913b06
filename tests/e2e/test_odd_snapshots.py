"""Values that no reader gives, but a site reader or an edited snapshot may. The fuzzers found them."""

import json

import pytest
from ib_tools import Wiring
from monitor import judge
from saved import Output


def snapshot_of(folder, text):
    return judge(folder, text)["snapshot"]


def test_a_negative_speed_is_compared_with_no_speed_that_is_missing(folder):
    snapshot = snapshot_of(folder, Output().text)
    snapshot["readings"]["ports"][0]["phy"]["value"]["speed_gbps"] = -1
    assert "port and cable allow 400" in judge(folder, json.dumps(snapshot)).finding("link.speed")["summary"]


@pytest.mark.parametrize("member", ["lanes", "speed_gbps"])
def test_a_negative_mode_is_compared_with_nothing_that_the_plan_leaves_open(folder, member):
    wiring = Wiring()
    leaf = wiring.add("leaf", is_switch=True)
    wiring.hosts(leaf, "gpu1 mlx5_0")
    wiring.errors[leaf, 1] = {"SymbolErrorCounter": 1}
    snapshot = snapshot_of(folder, wiring.db_csv())
    fabric = snapshot["readings"]["fabric"]["value"]
    [cable] = fabric["cables"]
    cable["link"][member] = -1
    fabric["plan"] = [{"ends": cable["ends"], "line": 2}]
    assert not {"link.speed", "link.width"} & set(judge(folder, json.dumps(snapshot)).codes)
