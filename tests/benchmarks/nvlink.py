"""The CPU that 8 simulated GB200s of 18 links add to a resident sweep, the stand-in library's own included."""

import statistics

from metering import resident, simulated
from simgpu import Gpus, Growing

# Each round is ten simulated minutes, and so has one save of the history.
ROUNDS, SWEEPS = 7, 60
GROWTH = dict(sent_bytes=10**11, received_bytes=10**11, lane0_errors=900, lane1_errors=700, fec_bin0=10**9,
              fec_bin1=1500, fec_bin2=2, plr_sent=10**9, plr_received=10**9)


def cpu_ms_per_sweep(gpu_count, warming_minutes):
    with simulated(0) as monitor:
        gpus = Gpus(monitor.host, monitor.environment)
        for gpu in (gpus.add("GB200") for _ in range(gpu_count)):
            for link in range(18):
                gpu.store(link, {name: Growing(10**6, step) for name, step in GROWTH.items()})
        gpus.write()
        with resident(monitor, 0.1) as sampler:
            sampler.sweeps(warming_minutes, 60)
            used = statistics.median(sampler.cpu_ms_per_sweep(SWEEPS) for _ in range(ROUNDS))
            assert len(monitor.show()["snapshot"]["readings"].get("ports", [])) == 18 * gpu_count
        return used


def measure():
    added = cpu_ms_per_sweep(8, 140) - cpu_ms_per_sweep(0, 3)
    return [("CPU that 8 GPUs of 18 links add to a resident sweep, after 140 minutes of history (ms)", added, 15)]
