"""Synthesised mlxlink output for a 400G optical link."""

LANE_BITS_PER_MINUTE = 106.25e9 * 60
HEALTHY = (1e-9,) * 4
ONE_BAD_LANE = (1e-9, 1e-9, 4e-5, 1e-9)


def lane_errors(*stretches):
    """The totals after each (minutes, BER of each lane) in turn."""
    return [round(sum(minutes * LANE_BITS_PER_MINUTE * bers[lane] for minutes, bers in stretches)) for lane in range(4)]


def mlxlink_text(*stretches, rx=(1, 1, 1, 1), effective=0, drops=0, serial="MADE-UP-0001"):
    rows = {
        "Operational Info": {"State": "Active", "Physical state": "ETH_AN_FSM_ENABLE", "Speed": "400G", "Width": "4x",
                             "FEC": "Standard_RS-FEC - (544,514)"},
        "Troubleshooting Info": {"Status Opcode": 0, "Recommendation": "No issue was observed"},
        "Module Info": {"Identifier": "QSFP112", "Cable Type": "Optical Module (separated)", "Vendor Name": "Example",
                        "Vendor Part Number": "EX-400-DR4", "Vendor Serial Number": serial,
                        "Temperature [C]": "48 [-5..75]", "Voltage [mV]": "3300.5 [3000..3600]",
                        "Rx Power Current [dBm]": ",".join(f"{dbm:.3f}" for dbm in rx) + " [-10.001..6.001]",
                        "Tx Power Current [dBm]": "1.501,1.501,1.501,1.501 [-6.001..6.001]"},
        "Physical Counters and BER Info": {
            "Time Since Last Clear [Min]": sum(minutes for minutes, _ in stretches),
            "Effective Physical Errors": effective, "Effective Physical BER": "15E-255",
            "Raw Physical Errors Per Lane": ",".join(map(str, lane_errors(*stretches))),
            "Link Down Counter": drops, "Link Error Recovery Counter": 0, "Raw Physical BER": "1E-9"},
    }
    return "".join(f"\n{title}\n{'-' * len(title)}\n" + "".join(f"{key:35}: {value}\n" for key, value in table.items())
                   for title, table in rows.items())


def saved(folder, name, *stretches, **values):
    (folder / name).write_text(mlxlink_text(*stretches, **values))
    return folder / name
