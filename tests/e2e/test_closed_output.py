"""An adapter that gives up closes the pipes of the sweep that it started."""

import subprocess

import pytest
from monitor import BIN


@pytest.mark.parametrize("program", ["linkhealth", "linkhealth-telegraf"])
def test_a_complaint_that_cannot_be_written_is_no_crash(program):
    with open("/dev/full", "w") as full:
        result = subprocess.run([BIN / program, "--no-such-option"], stdin=subprocess.DEVNULL, stdout=full, stderr=full)
    assert result.returncode == 3
