"""The verdict, lane and cause for invented ports, given as saved mlxlink output."""

import pytest
from monitor import judge
from saved import RS528, RS544_PLR, Output, pcie

DARK = [-40] * 4
CA_L = "100GBASE-CR4, 25GBASE-CR CA-25G-L or 50GBASE-CR2 with RS (Clause91) FEC"
AOC = {"Compliance": "100G AOC (Active Optical Cable) or 25GAUI C2M AOC with FEC",
       "Cable Type": "Active cable (active copper / optics)"}
NO_TX_LIMITS = {"Tx Power Current [dBm]": "-2.1,-2.3,-2.2,-2.4 [0..0]"}

# Findings are written CODE/CAUSE@LANES.
CASES = {
    "healthy": (Output(), "OK"),
    "healthy copper": (Output(lane_ber=[5e-7] * 4).copper(), "OK"),
    "250-fold lane skew": (Output(lane_ber=[1e-8, 2.5e-6, 1e-8, 1e-8]), "OK"),
    "lanes beyond the width": (Output("100G", 2, lane_ber=[1e-7, 1e-7]).set(
        {"Raw Physical Errors Per Lane": [74000000, 79000000, 0, 10**15],
         "Rx Power Current [dBm]": "0.5,0.4,-40,-40 [-9.5..5.5]"}), "OK"),
    "one wavelength in four slots": (Output(rx=[0.5, -40, -40, -40], tx=[1, -40, -40, -40]).set(
        {"Bias Current [mA]": "7.5,0,0,0 [3..12]"}), "OK"),
    "two dead lanes": (Output(rx=[0, 0, -40, -40], tx=[1, 1, -40, -40]).set({"Bias Current [mA]": "7,7,0,0"}),
                       "CRITICAL optics.imbalance/lane_fault@2,3 optics.rx_power/lane_fault@2,3 "
                       "optics.tx_power/module_fault@2,3"),
    "one bad lane": (Output(lane_ber=[1e-9, 1e-9, 3e-5, 1e-9]), "WARNING ber.raw/lane_fault@2"),
    "one lane sinks the port": (Output(lane_ber=[1e-9, 8e-4, 1e-9, 1e-9]), "CRITICAL ber.raw/lane_fault@1"),
    "all lanes marginal": (Output(lane_ber=[2e-5, 3e-5, 2e-5, 4e-5]), "WARNING ber.raw/marginal_channel@0,1,2,3"),
    "copper has a lower limit": (Output(lane_ber=[3e-6] * 4).copper(), "WARNING ber.raw/marginal_channel@0,1,2,3"),
    "EDR has a lower limit": (Output("IB-EDR", fec=RS528, lane_ber=[1e-8] * 4),
                              "WARNING ber.raw/marginal_channel@0,1,2,3"),
    "XDR raw is never critical": (Output("IB-XDR", fec=RS544_PLR, lane_ber=[3e-4] * 4),
                                  "WARNING ber.raw/marginal_channel@0,1,2,3"),
    "unknown FEC skips raw": (Output(fec="Future FEC", lane_ber=[3e-4] * 4), "OK"),
    "one error proves nothing": (Output(minutes=1, effective_ber=4e-14), "OK"),
    "effective over warning": (Output(effective_ber=5e-14), "WARNING ber.effective/marginal_channel@"),
    "effective under tenfold": (Output(effective_ber=5e-13), "WARNING ber.effective/marginal_channel@"),
    "effective over tenfold": (Output(effective_ber=5e-12), "CRITICAL ber.effective/marginal_channel@"),
    "retransmission allows effective": (Output("IB-NDR", fec=RS544_PLR, effective_ber=1e-12, symbol_ber=0), "OK"),
    "symbol errors": (Output("IB-NDR", fec=RS544_PLR, effective_ber=1e-12, symbol_ber=5e-13),
                      "CRITICAL ber.symbol/marginal_channel@"),
    "only the printed BER": (Output().set({"Raw Physical Errors Per Lane": None, "Raw Physical BER": "3E-4"}),
                             "CRITICAL ber.raw/unknown@"),
    "short tail": (Output().histogram(10**13, 10**6, 10**5, 10**4, 900, 40, 20, 0, 4, 1, 1), "OK"),
    "long tail": (Output().histogram(10**13, 10**6, 10**4, 100, 0, 0, 0, 0, 0, 0, 0, 0, 2),
                  "WARNING fec.tail/marginal_channel@"),
    "predicted loss": (Output().histogram(10**10, 10**6, *[int(3000 * 0.6**n) for n in range(9)]),
                       "WARNING fec.tail/marginal_channel@"),
    "copper needs RS": (Output("25G", 1, "Firecode FEC").copper(3, CA_L), "WARNING fec.mismatch/fec_config@"),
    "clean optics without FEC": (Output("25G", 1, "No FEC").set(AOC), "OK"),
    "erring optics without FEC": (Output("25G", 1, "No FEC", effective_ber=1e-10).set(AOC),
                                  "CRITICAL ber.effective/fec_config@ fec.mismatch/fec_config@"),
    "long clean copper": (Output().copper(5), "OK"),
    "long erring copper": (Output(lane_ber=[3e-6] * 4).copper(5),
                           "WARNING ber.raw/marginal_channel@0,1,2,3 cable.length/marginal_channel@"),
    "dirty lane": (Output(rx=[0, 0, 0, -8]), "WARNING optics.imbalance/lane_fault@3 optics.rx_power/lane_fault@3"),
    "dark lane": (Output(rx=[-40, 0, 0, 0]), "CRITICAL optics.imbalance/lane_fault@0 optics.rx_power/lane_fault@0"),
    "low light on all": (Output(rx=[-10, -10.2, -10.1, -9.9]), "CRITICAL optics.rx_power/path_loss@0,1,2,3"),
    "low light explains errors": (Output(rx=[-8] * 4, lane_ber=[2e-5] * 4),
                                  "WARNING ber.raw/path_loss@0,1,2,3 optics.rx_power/path_loss@0,1,2,3"),
    "exactly at the margin": (Output().set({"Rx Power Current [dBm]": "2,0,2,2 [-2..6]"}), "OK"),
    "3 dB alone": (Output(rx=[0, -3, 0, 0]), "OK"),
    "3 dB with errors": (Output(rx=[0, -3, 0, 0], lane_ber=[1e-9, 1e-7, 1e-9, 1e-9]),
                         "WARNING optics.imbalance/lane_fault@1"),
    "weak laser": (Output(tx=[1, 1, -9, 1]), "CRITICAL optics.tx_power/module_fault@2"),
    "no Tx limits": (Output().set(NO_TX_LIMITS), "OK"),
    "no limits, known PMD": (Output().set({"Compliance": "400GBASE-DR4", "Rx Power Current [dBm]": "-7,-7,-7,-7.1"}),
                             "WARNING optics.rx_power/path_loss@0,1,2,3"),
    "bias": (Output().set({"Bias Current [mA]": "7,13.5,7,7 [3..12]"}), "CRITICAL optics.bias/module_fault@1"),
    "voltage": (Output().set({"Voltage [mV]": "2900 [2970..3630]"}), "CRITICAL optics.voltage/module_fault@"),
    "voltage printed tenfold": (Output().set({"Voltage [mV]": "32715 [2970..3630]"}), "OK"),
    "warm": (Output().set({"Temperature [C]": "75 [-5..80]"}), "OK"),
    "hot": (Output().set({"Temperature [C]": "77 [-5..80]"}), "WARNING optics.temperature/overheating@"),
    "module fault": (Output().add("Module Info", {"Module State": "Fault state"}),
                     "CRITICAL optics.fault/module_fault@"),
    "uneven eyes": (Output().add("EYE Opening Info", {"Last FOM": [107, 62, 88, "N/A"]}), "OK"),
    "closed eye": (Output().add("EYE Opening Info", {"Last FOM": [107, 40, 88, 101]}),
                   "WARNING eye.margin/lane_fault@1"),
    "slower than both allow": (Output("200G", 2).set({"Enabled Link Speed": ("400G_4X", "200G_2X"),
                                                      "Supported Cable Speed": ("400G_4X", "200G_2X")}),
                               "WARNING link.speed/unknown@"),
    "a slower cable": (Output("200G", 2).set({"Enabled Link Speed": ("400G_4X", "200G_2X")}), "OK"),
    "HDR100": (Output("IB-HDR", 2), "OK"),
    "opcode on an up link": (Output().set({"Status Opcode": 15}), "WARNING link.status/unknown@"),
    "few drops in weeks": (Output(minutes=30000, drops=30), "OK"),
    "two drops in an hour": (Output(minutes=50, drops=2), "WARNING link.flapping/unknown@"),
    "many drops in days": (Output(minutes=8640, drops=30), "CRITICAL link.flapping/unknown@"),
    "drop counter full": (Output("IB-NDR", drops=255), "CRITICAL counters.saturated/unknown@ link.flapping/unknown@"),
    "no cable": (Output().down(1024, "Cable is unplugged"), "CRITICAL link.down/no_cable@"),
    "no signal": (Output().copper().down(57, "Signal not detected"), "CRITICAL link.down/no_signal@"),
    "no light outranks the opcode": (Output(rx=DARK).down(2, "Negotiation failure"),
                                     "CRITICAL link.down/no_signal@0,1,2,3"),
    "down with one dark lane": (Output(rx=[0, -40, 0, 0]).down(5, "Link training failure"),
                                "CRITICAL link.down/lane_fault@1"),
    "training": (Output().down(5, "Link training failure"), "CRITICAL link.down/training_failed@"),
    "switched off": (Output(rx=DARK).down(1, "The port is closed by command", "Disable"),
                     "CRITICAL link.down/admin_down@"),
    "cause from the text alone": (Output().down(None, "Cable is unplugged."), "CRITICAL link.down/no_cable@"),
    "no subnet manager": (Output("IB-NDR").set({"State": "Physical LinkUp"}),
                          "CRITICAL link.inactive/no_subnet_manager@"),
    "PCIe at its best": (pcie("32G PAM-4 Gen6 (32G PAM-4 Gen6)"), "OK"),
    "PCIe Gen5 of Gen6": (pcie("32G-Gen 5 (32G PAM-4 Gen6)"), "WARNING pcie.speed/slot@"),
    "PCIe Gen6 printed as N/A": (pcie("N/A (N/A)"), "OK"),
    "PCIe narrow": (pcie(width="8X (16X)"), "WARNING pcie.width/slot@"),
}


def verdict_of(report):
    found = sorted(f"{each['code']}/{each['cause']}@{','.join(map(str, each['lanes']))}" for each in report["findings"])
    return " ".join([report["state"], *found])


@pytest.mark.parametrize("shape", ["text", "json"])
@pytest.mark.parametrize("name", CASES)
def test_verdict(folder, name, shape):
    output, expected = CASES[name]
    report = judge(folder, getattr(output, shape))
    assert verdict_of(report) == expected
    assert all(finding["action"] and finding["summary"] for finding in report["findings"])


def test_exponents_are_parsed_and_absent_rows_stay_absent(folder):
    output = Output(lane_ber=[2e-9] * 4).set({"Link Down Counter": None, "Link Error Recovery Counter": None})
    output.add("Physical Counters and BER Info", {"Raw Physical BER Per Lane": ["7E-9"] * 4})
    errors = judge(folder, output.text).port()["errors"]["value"]
    assert (errors["device_ratios"]["raw_errors"], errors["device_ratios"]["effective_errors"]) == (2e-9, 0)
    assert not {"link_downs", "recoveries"} & set(errors["totals"])


def test_an_implausible_reading_is_missing_and_the_tools_version_is_kept(folder):
    report = judge(folder, CASES["voltage printed tenfold"][0].text)
    assert report.port()["module"]["value"]["voltage_v"]["values"] == [{"missing": "malformed"}]
    assert report["snapshot"]["readings"]["tools"] == {"mlxlink": "mft 4.30.0-1"}


def test_a_skipped_rule_says_so(folder):
    report = judge(folder, CASES["unknown FEC skips raw"][0].text, options=["--require", "ber"])
    assert "FEC is unknown" in report.finding("monitor.blind")["summary"]


@pytest.mark.parametrize("selector, state", [
    ('match = "saved*"', "WARNING"), ('match = "other"', "OK"), ("speed_gbps = 400", "WARNING"),
    ("speed_gbps = [100, 200]", "OK"), ('medium = "optical"', "WARNING"), ('medium = "passive_copper"', "OK"),
    ('part_number = "EX-400*"', "WARNING"), ('part_number = "ZZ*"', "OK")])
def test_a_site_overrides_limits_and_the_finding_names_the_source(folder, selector, state):
    config = f"\n[[limit]]\n{selector}\ntx_power_low_dbm = {{ warning = -1 }}\n"
    report = judge(folder, Output().set(NO_TX_LIMITS).text, config=config)
    assert report["state"] == state
    assert all("input.toml:2" in finding["evidence"][0] for finding in report["findings"])


def test_a_sites_limit_outranks_the_modules(folder):
    config = "[[limit]]\nrx_power_low_dbm = { warning = false, critical = -12 }"
    assert judge(folder, Output(rx=[-10] * 4).text, config=config)["state"] == "OK"


def test_a_series_finds_the_fault_that_the_average_hides(folder):
    def reading(minutes, fresh):
        return Output(minutes=minutes, lane_ber=[1e-10, 1e-10 + 8e-5 * fresh / minutes, 1e-10, 1e-10]).text

    readings = [reading(60000 + minute, minute) for minute in (0, 5, 10)]
    assert judge(folder, readings[-1])["state"] == "OK"
    assert verdict_of(judge(folder, *readings, options=["--series"])) == "WARNING ber.raw/lane_fault@1"


def test_a_clear_within_a_series_is_no_fault(folder):
    readings = [Output(minutes=minutes, lane_ber=[1e-7] * 4).text for minutes in (500, 510, 3, 13)]
    assert judge(folder, *readings, options=["--series"])["state"] == "OK"


def test_a_series_needs_its_readings_own_time(folder):
    untimed = Output().set({"Time Since Last Clear [Min]": None}).text
    report = judge(folder, untimed, untimed, options=["--series"])
    assert "Time Since Last Clear" in report.finding("monitor.blind")["summary"]
