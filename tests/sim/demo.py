"""Judge a simulated 8-port host with one dirty lane and one half-seated card, through the real mstlink."""

import subprocess
import tempfile
from pathlib import Path

from simhost import BUILD, Host


def demo_host(root):
    host = Host(root)
    for index in range(8):
        card = host.add_card(trained=(5, 8) if index == 5 else (5, 16))
        card.ndr_link(lane_ber=[(1 + (index + lane) % 5) * 2e-10 for lane in range(4)])
    host.cards[2].ndr_link(lane_ber=(4e-10, 2e-10, 4e-5, 6e-10), rx_dbm=(1, 1, -7, 1))
    return host


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        simulated = demo_host(Path(folder) / "host")
        print("A SIMULATED host: eight ConnectX-7 ports, one with a dirty lane and one on a half-seated card.")
        for command in (["linkhealth", "show"], ["check_linkhealth"]):
            print(f"\n$ {' '.join(command)}", flush=True)
            verdict = subprocess.run([BUILD / "bin" / command[0], *command[1:], "--timeout", "60",
                                      "--config", "/dev/null", "--root", simulated.root,
                                      "--state-dir", f"{folder}/state"], env=simulated.environment())
            if verdict.returncode != 2:
                raise SystemExit(f"expected CRITICAL, and got exit code {verdict.returncode}")
