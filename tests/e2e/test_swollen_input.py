"""Files within the size limit whose few bytes a line would decode to gigabytes. All are synthesised."""

import resource

import pytest
from monitor import run
from simhost import SANITIZER_RUNTIME

SWOLLEN = {
    "cables": ("Cable #{}\n", 10**6, "more devices than the limit of 1024"),
    "ports of mlxlink": ("Bin 0: {}\n", 5000, "more devices than the limit of 1024"),
    "calls of mlxlink": ("Bin 0: {}\n", 10**6, "limit of 50000 calls"),
    "ports of a fabric": ("CA 1 1 0xz{} a b\n", 10**6, "ports past the limit of 250000"),
}


def cap_memory():
    if not SANITIZER_RUNTIME:  # whose shadow memory takes terabytes of addresses
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


@pytest.mark.parametrize("line, count, says", SWOLLEN.values(), ids=SWOLLEN)
def test_the_limit_is_named_before_memory_runs_out(folder, line, count, says):
    (folder / "swollen.txt").write_text("".join(map(line.format, range(count))))
    result = run("check_linkhealth", "-t", 100, "--config", "/dev/null", "--input", folder / "swollen.txt",
                 preexec_fn=cap_memory)
    assert result.returncode == 3 and says in result.stdout.splitlines()[0]
