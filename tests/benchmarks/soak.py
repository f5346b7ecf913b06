"""100,000 sweeps of one simulated card, which are 23 simulated days."""

from metering import resident, simulated


def measure():
    with simulated(1) as monitor, resident(monitor, pause_s=0.0001) as sampler:
        def run(thousands):
            for _ in range(10 * thousands):
                sampler.sweeps(99, 20, growing=False)
                sampler.sweeps(1, 20)
            return sampler.shared_mib(), sampler.descriptors()

        # The history is full after a week.
        memory, descriptors = run(35)
        final_memory, final_descriptors = run(65)
        return [("memory after 100,000 sweeps over that after 35,000", final_memory / memory, 1.05),
                ("descriptors gained", final_descriptors - descriptors, 0),
                ("the sampler's peak memory, MiB", sampler.own_peak_mib(), 20)]
