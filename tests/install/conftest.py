import sys
from pathlib import Path

import pytest

sys.path += [str(Path(__file__).resolve().parents[1] / name) for name in ("sim", "e2e")]

from fresh_root import fresh_root  # noqa: E402
from simhost import BUILD  # noqa: E402


@pytest.fixture(scope="session")
def packages():
    """`./dev install-test` puts the packages in first/, and the same with a higher version in next/."""
    return BUILD / "install-test"


@pytest.fixture(scope="module")
def root():
    with fresh_root() as made:
        yield made
