"""What a healthy simulated host sends to InfluxDB in each layout, and so what 10,000 of them ask of it."""

import contextlib
import io
import re
import socket
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("sim", "e2e")]

from monitor import Monitor  # noqa: E402
from simgpu import Gpus  # noqa: E402
from simhost import Host  # noqa: E402
from stacks.collectd import aimed_at, collectd  # noqa: E402
from stacks.server import LOOPBACK  # noqa: E402
from stacks.telegraf import one_batch, with_host_tag  # noqa: E402

HOSTS, INTERVAL_S, NAME = 10_000, 60, "node01234"
WORKING_NVLINK = dict(sent_bytes=10**14, received_bytes=10**14, lane0_errors=91234, lane1_errors=70123,
                      fec_bin0=10**13, fec_bin1=150000, fec_bin2=200, plr_sent=10**13, plr_received=10**13)


def sampled_host(folder, gpu_count):
    host = Host(folder / "host")
    monitor = Monitor(host, folder)
    cards = [host.add_card(fwctl=True) for _ in range(8)]
    (host.root / "dev/kmsg").touch()
    gpus = Gpus(host, monitor.environment)
    for _ in range(gpu_count):
        gpus.add("GB200")
    for hours in (1, 2):
        for card in cards:
            card.ndr_link(hours * 3600)
        for gpu in gpus:
            for link in range(18):
                gpu.store(link, {name: hours * count for name, count in WORKING_NVLINK.items()})
        gpus.write()
        host.advance(3600)
        monitor.sample()
    report = monitor.show()
    assert report.outcome == ("OK",) and len(report["snapshot"]["readings"]["ports"]) == 8 + 18 * gpu_count
    return monitor


def through_telegraf(monitor):
    """Series, values and bytes of one batch."""
    batch = with_host_tag(one_batch(*monitor.options), NAME)
    lines = re.sub(rb'\\.|"(\\.|[^"\\])*"', b"", batch).splitlines()
    return len(lines), sum(line.split(b" ")[1].count(b"=") for line in lines), len(batch)


def through_collectd(monitor, folder):
    """The bytes are UDP payload, and include collectd's own load average."""
    with socket.socket(type=socket.SOCK_DGRAM) as receiver, contextlib.redirect_stdout(io.StringIO()):
        receiver.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
        receiver.bind((LOOPBACK, 0))
        listener = SimpleNamespace(collectd_port=receiver.getsockname()[1])
        with collectd(folder, aimed_at(monitor), listener, NAME, interval=3600) as daemon:
            values = daemon.send_one_reading()
        sent = 0
        with contextlib.suppress(BlockingIOError):
            while True:
                sent += len(receiver.recv(65536, socket.MSG_DONTWAIT))
    return values, values, sent


def measure():
    rows = []
    for gpu_count, shape in ((0, "8 ports"), (8, "8 ports and 144 NVLinks")):
        with tempfile.TemporaryDirectory(prefix="lh-") as name:
            monitor = sampled_host(Path(name), gpu_count)
            layouts = {"Telegraf": through_telegraf(monitor), "collectd": through_collectd(monitor, Path(name))}
        for layout, (series, values, size) in layouts.items():
            fleet = f"{layout}, {HOSTS:,} hosts of {shape}, every {INTERVAL_S} s"
            rows += [(f"{layout}, {shape}: series", series, None),
                     (f"{layout}, {shape}: values in a reading", values, None),
                     (f"{layout}, {shape}: bytes in a reading", size, None),
                     (f"{fleet}: series (millions)", series * HOSTS / 1e6, None),
                     (f"{fleet}: values a second", round(values * HOSTS / INTERVAL_S), None),
                     (f"{fleet}: MB a second", round(size * HOSTS / INTERVAL_S / 1e6, 1), None)]
    return rows


if __name__ == "__main__":
    for row in measure():
        print(row)
