"""Simulated firmware with seeded random contents, as lines of an mlxsim register file."""

import math
import random
import string
from dataclasses import dataclass

PDDR, PPCNT = "reg 0x5031 0x00.16:8=1 0x04.0:8=", "reg 0x5008 0x00.16:8=1 0x00.0:6="
# Lanes by the bit of each Ethernet mode that mstlink 4.21 knows.
EXTENDED_MODES = {4: 1, 5: 4, 6: 1, 7: 2, 8: 1, 9: 4, 10: 2, 11: 1, 12: 4, 13: 2, 15: 8, 16: 4}
LEGACY_MODES = {6: 4, 12: 1, 15: 4, 20: 4, 21: 4, 27: 1, 29: 1, 30: 2}
FEC_CODES = [0, 1, 2, 3, 6, 7, 9, 10, 12, 13, 14]
DOWN_STATES = [0, 1, 2, 4, 5, 7]  # those that mstlink 4.21 has a name for
QSFP28, QSFP_PLUS, SFP, QSFP_DD, QSFP_CMIS, OSFP = 0, 1, 2, 6, 7, 8


@dataclass(frozen=True)
class Case:
    protocol: str  # infiniband, ethernet or legacy_ethernet
    medium: str  # optical, active_optical, passive_copper or none
    up: bool
    seed: int

    def __str__(self):
        return f"{self.protocol}-{self.medium}-{'up' if self.up else 'down'}-{self.seed}"


class Firmware:
    def __init__(self, case):
        self.case, self.random = case, random.Random(str(case))
        self.lines = ["reg 0x5031", "reg 0x5008"]  # other pages and groups read as zero
        self.legacy = case.protocol == "legacy_ethernet"
        self.fec = self.random.choice(FEC_CODES[:3] if self.legacy else FEC_CODES)
        self.chip()
        self.lanes = self.infiniband() if case.protocol == "infiniband" else self.ethernet()
        self.state()
        self.module()
        self.counters()
        if self.fec >= 2 and not self.legacy:
            self.histogram()
        self.pcie()

    def block(self, header, *fields):
        self.lines += [header, *fields]

    def word(self, longest):
        return "".join(self.random.choices(string.ascii_uppercase + string.digits, k=self.random.randint(2, longest)))

    def mask(self, bits):
        return sum(1 << bit for bit in self.random.sample(list(bits), self.random.randint(1, 4)))

    def count(self, bits=60):
        """Of any magnitude, so that both halves of a counter are tried."""
        return self.random.getrandbits(self.random.randint(1, bits))

    def chip(self):
        """A ConnectX-5, which lacks the effective-error counter, or a ConnectX-7."""
        pci_id, chip_id, process, features = (0x1017, 0x20d, 1, 1) if self.legacy else (0x1021, 0x218, 4, 1 << 54 | 1)
        self.block(f"pci_id {pci_id}", f"hw_id {chip_id}")
        self.block("icmd 0x8007", "0x00.16:16=28 0x04.16:16=39")
        self.block("reg 0x9020", f"0x00.0:16={pci_id} 0x04.11:5={process} 0x04.16:8=1 0x08.0:16={chip_id}")
        self.block("reg 0x507f", f"0x30:64={features}")
        for register in ("0x5027", "0x5028"):
            self.block(f"reg {register}", f"0x00.28:4=1 0x00.24:4={process}")

    def infiniband(self):
        lanes = self.random.choice([1, 2, 4])
        active, enabled = lanes << 16 | 1 << self.random.randrange(8), 7 << 16 | self.mask(range(8))
        self.block(PDDR + "0", f"0x08.20:4=1 0x10={enabled} 0x14={enabled} 0x1c={active}",
                   f"0x18={7 << 16 | self.mask(range(8))}")
        self.block("reg 0x5004", f"0x10=0x700ff 0x1c={enabled} 0x28={active}")
        return lanes

    def ethernet(self):
        modes = LEGACY_MODES if self.legacy else EXTENDED_MODES
        active = self.random.choice(list(modes))
        enabled, capable = self.mask(modes) | 1 << active, sum(1 << bit for bit in modes)
        self.block(PDDR + "0", f"0x08.20:4=4 0x10={enabled} 0x14={enabled} 0x18={self.mask(modes)} 0x1c={1 << active}")
        offsets = (0x0c, 0x18, 0x24) if self.legacy else (0x08, 0x14, 0x20)
        self.block("reg 0x5004", *(f"{at}={mask}" for at, mask in zip(offsets, (capable, enabled, 1 << active))))
        return modes[active]

    def state(self):
        state = 3 if self.case.up else self.random.choice(DOWN_STATES)
        self.block(PDDR + "0", f"0x0c.24:8={state} 0x24.16:16={self.fec}")
        opcode = self.random.choice([0, 15] if self.case.up else [1, 2, 14, 57, 1024, 1030])
        self.block(PDDR + "1", f'0x0c.0:16={opcode} 0x14="{self.word(20)} {self.word(20)}"')
        # Lanes in order: mstlink 4.21 ignores the lane map, unlike later versions.
        self.block("reg 0x5002", f"0x00.0:8={self.lanes}",
                   *(f"{4 + 4 * lane}={lane * 0x01010000}" for lane in range(self.lanes)))

    def module(self):
        medium, choice = self.case.medium, self.random.choice
        if medium == "none":
            self.block(PDDR + "3", "0x0c.28:4=4")
            self.block("reg 0x5012", "0x00.0:4=2")
            return
        form = choice([QSFP28, QSFP_PLUS, QSFP_DD, QSFP_CMIS, OSFP] + [SFP] * (self.case.protocol != "infiniband"))
        if form == SFP:
            technology = {"passive_copper": 4, "active_optical": 8, "optical": 0}[medium]
        else:
            technology = (0xa if medium == "passive_copper" else choice([0, 4, 6])) << (4 if form < SFP else 0)
        if form > SFP:
            basic = choice([0x09, 0x0e, 0x11] if technology == 0 else [0x10, 0x14, 0x1c]) if medium == "optical" else 0
            extended = choice([0x14, 0x15, 0x1c, 0x32] if medium == "passive_copper" else [0x0b, 0x11])
        else:
            codes = {"passive_copper": [0x0b, 0x0c, 0x0d], "active_optical": [0x01, 0x18], "optical": [2, 3, 6, 7]}
            basic, extended = 0 if form == SFP else 0x80, choice(codes[medium])
        kind = {"active_optical": 1, "optical": 2, "passive_copper": 3}[medium]
        self.block(PDDR + "3", f"0x08={technology << 24 | extended << 8 | basic}",
                   f"0x0c={kind << 28 | self.random.randint(1, 127) << 16 | form << 8}",
                   f'0x1c="{self.word(16)}" 0x2c="{self.word(16)}" 0x3c="{self.word(4)}" 0x44="{self.word(16)}"',
                   f"0x40={self.random.getrandbits(32)}")
        if medium != "passive_copper":
            state = 3 if form == QSFP_CMIS else choice([3, 3, 5])  # mstlink 4.21 does not show that form's state
            self.block(PDDR + "3", f"0x9c.0:16={choice([850, 1310, 1550])} 0x9c.29:3={state}")
            self.monitors()

    def monitors(self):
        between = self.random.randint

        def halves(offset, values):
            return " ".join(f"{offset + at // 2 * 4}.{0 if at % 2 else 16}:16={value & 0xffff}"
                            for at, value in enumerate(values))

        self.block(PDDR + "3", halves(0x54, [between(-5000, 24000), between(29000, 37000)]),
                   halves(0x78, [between(1000, 60000) for _ in range(8)]),
                   halves(0x88, [between(17000, 24000), between(-5000, -300), between(34000, 37000),
                                 between(29000, 32000)]),
                   halves(0x98, [between(6000, 65000), between(500, 3000)]))
        light = [between(10, 4000) for _ in range(16)]
        limits = [between(2000, 6000), between(20, 300), between(2000, 6000), between(20, 300)]
        for unit, convert in enumerate([lambda microwatts: round(10 * math.log10(microwatts / 1000)), int]):
            self.block(f"{PDDR}3 0x04.29:2={unit}", halves(0x58, map(convert, light)),
                       halves(0x90, map(convert, limits)))

    def counters(self):
        def ratio():
            return self.random.choice([0xff0f, self.random.randint(3, 17) << 8 | self.random.randint(1, 9)])

        since_clear_ms, downs, recoveries = self.random.randint(6000, 10**9), self.count(7), self.count(7)
        self.block(PPCNT + "0x12", f"0x08:64={since_clear_ms} 0xc8={downs} 0xcc={recoveries}")
        self.block(PPCNT + "0x20", f"0x08.8:8={recoveries} 0x08.0:8={downs}")
        self.block(PPCNT + "0x16", f"0x08:64={since_clear_ms} 0x68={ratio()} 0x6c={ratio()} 0x70={ratio()}",
                   *(f"{at}:64={self.count()}" for at in [*range(0x10, 0x68, 8), 0x84]))

    def histogram(self):
        lows = [0, *sorted(self.random.sample(range(1, 16), self.random.choice([7, 15])))]
        highs = [low - 1 for low in lows[1:]] + [15]
        self.block("reg 0x503e", f"0x00.28:4=1 0x04.16:8={len(lows)} 0x08.16:8=15",
                   *(f"{0x10 + 4 * at}={high << 16 | low}" for at, (low, high) in enumerate(zip(lows, highs))))
        self.block(PPCNT + "0x23", *(f"{8 + 8 * at}:64={self.count()}" for at in range(len(lows))))

    def pcie(self):
        def mode():
            return self.random.choice([1, 2, 4, 8, 16]) << 16 | self.random.choice([0x01, 0x02, 0x04, 0x10, 0x20])

        self.block("reg 0x9050 0x00=0", f"0x08={mode()} 0x0c={mode()}")
        self.block("reg 0x9051 0x00=0", *(f"{at}={self.count(32)}" for at in (0x10, 0x14, 0x28, 0x2c)))


def register_lines(case):
    """To be laid over common.regs."""
    return "\n".join(Firmware(case).lines) + "\n"
