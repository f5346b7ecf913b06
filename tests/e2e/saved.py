"""Invented mlxlink output, in the tool's text and JSON shapes."""

import json

RS544 = "Standard_RS-FEC - (544,514)"
RS528 = "Standard RS-FEC - RS(528,514)"
RS544_PLR = "RS-FEC - (544,514) + PLR"
LANE_GBPS = {"IB-EDR": 25, "IB-HDR": 50, "IB-NDR": 100, "IB-XDR": 200}


def packed(ratio):
    digit, exponent = f"{ratio:.0e}".split("e")
    return f"{digit}E{int(exponent)}" if ratio else "15E-255"


class Output:
    """One call of `mlxlink -m -c` on a healthy optical port, unless the arguments say otherwise."""

    def __init__(self, speed="400G", lanes=4, fec=RS544, minutes=6000, lane_ber=None, effective_ber=0, symbol_ber=None,
                 drops=0, rx=None, tx=None):
        lane_gbps = LANE_GBPS.get(speed) or int(speed.rstrip("G")) / lanes
        lane_bits = lane_gbps * 1e9 * (1.0625 if lane_gbps >= 50 else 1.03125) * minutes * 60
        lane_ber = lane_ber or [0 if fec == "No FEC" else 1e-10] * lanes
        mode = speed[3:] if speed in LANE_GBPS else f"{speed}_{lanes}X"
        symbols = {} if symbol_ber is None else {"Symbol Errors": round(symbol_ber * lane_bits * lanes),
                                                 "Symbol BER": packed(symbol_ber)}
        self.sections = {
            "Operational Info": {"State": "Active", "Physical state": "LinkUp", "Speed": speed, "Width": f"{lanes}x",
                                 "FEC": fec, "Loopback Mode": "No Loopback", "Auto Negotiation": "ON"},
            "Supported Info": {"Enabled Link Speed": (mode,), "Supported Cable Speed": (mode,)},
            "Troubleshooting Info": {"Status Opcode": 0, "Group Opcode": "N/A",
                                     "Recommendation": "No issue was observed"},
            "Tool Information": {"Firmware Version": "28.40.1000", "MFT Version": "mft 4.30.0-1"},
            "Module Info": {
                "Temperature [C]": "48 [-5..80]", "Voltage [mV]": "3271.5 [2970..3630]",
                "Bias Current [mA]": f"{','.join(['7.500'] * lanes)} [3..12]",
                "Rx Power Current [dBm]": f"{','.join(f'{dbm:.3f}' for dbm in rx or [0.5] * lanes)} [-9.5..5.5]",
                "Tx Power Current [dBm]": f"{','.join(f'{dbm:.3f}' for dbm in tx or [1.25] * lanes)} [-7.5..5.5]",
                "Identifier": "OSFP", "Compliance": "Unspecified", "Cable Technology": "850 nm VCSEL",
                "Cable Type": "Optical Module (separated)", "OUI": "Other", "Vendor Name": "EXAMPLE",
                "Vendor Part Number": "EX-400-SR", "Vendor Serial Number": "EX0001", "Rev": "A0",
                "Transfer Distance [m]": "0.0", "FW Version": "1.2.3", "LOS Alarm": "N/A"},
            "Physical Counters and BER Info": {
                "Time Since Last Clear [Min]": f"{minutes:.1f}", **symbols,
                "Effective Physical Errors": round(effective_ber * lane_bits * lanes),
                "Effective Physical BER": packed(effective_ber),
                "Raw Physical Errors Per Lane": [round(ber * lane_bits) for ber in lane_ber],
                "Link Down Counter": drops, "Link Error Recovery Counter": 0,
                "Raw Physical BER": packed(sum(lane_ber) / lanes)}}

    def set(self, rows):
        """Change rows, in whichever section they are. None removes one."""
        for key, value in rows.items():
            [section] = [section for section in self.sections.values() if key in section]
            section[key] = value
            if value is None:
                del section[key]
        return self

    def add(self, title, rows):
        self.sections.setdefault(title, {}).update(rows)
        return self

    def only(self, *titles):
        self.sections = {title: self.sections[title] for title in titles}
        return self

    def copper(self, metres=2, compliance="Unspecified"):
        blank = dict.fromkeys(list(self.sections["Module Info"])[:5], "0 [0..0]")
        return self.set({**blank, "Cable Type": "Passive copper cable", "Cable Technology": "Copper cable unequalized",
                         "Transfer Distance [m]": metres, "Compliance": compliance})

    def down(self, opcode, text, state="Polling"):
        self.set(dict.fromkeys([*self.sections["Physical Counters and BER Info"], "Speed", "Width", "FEC"], "N/A"))
        return self.set({"State": state, "Status Opcode": opcode, "Recommendation": text})

    def histogram(self, *counts):
        bins = enumerate([*counts, *[0] * (16 - len(counts))])
        return self.add("Histogram of FEC Errors", {f"Bin {index}": [f"[{index}]", count] for index, count in bins})

    @property
    def text(self):
        def cell(key, value):
            if isinstance(value, tuple):
                return f"0x00000001 ({','.join(value)})"
            separator = "    " if key.startswith("Bin") else ","
            return separator.join(map(str, value)) if isinstance(value, list) else value

        return "".join(f"\n{title}\n{'-' * len(title)}\n"
                       + "".join(f"{key:35}: {cell(key, value)}\n" for key, value in rows.items())
                       for title, rows in self.sections.items())

    @property
    def json(self):
        def cell(value):
            return {"values": list(map(str, value))} if isinstance(value, (list, tuple)) else str(value)

        output = {title: {key: cell(value) for key, value in rows.items()} for title, rows in self.sections.items()}
        return json.dumps({"result": {"output": output}, "status": {"code": 0, "message": "success"}}, indent=4,
                          sort_keys=True) + "\n"


def pcie(speed="32G-Gen 5 (32G-Gen 5)", width="16X (16X)"):
    return Output().only().add("PCIe Operational (Enabled) Info", {
        "Depth, pcie index, node": "0, 0, 0", "Link Speed Active (Enabled)": speed,
        "Link Width Active (Enabled)": width})


def fake_tool(folder, body):
    """A stand-in for mlxlink that logs its arguments to `calls`, then runs this shell text."""
    tool = folder / "mlxlink"
    tool.write_text(f'#!/bin/sh\necho "$*" >> {folder}/calls\n{body}\n')
    tool.chmod(0o755)
    (folder / "calls").touch()
    return tool


def tool_printing(folder, output):
    (folder / "answer.json").write_text(output.json)
    return fake_tool(folder, f"cat {folder}/answer.json")
