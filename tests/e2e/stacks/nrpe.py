import contextlib
import subprocess

from stacks.server import (AS_ACCOUNT, GROUP, LOOPBACK, NAGIOS_PLUGINS, USER, account_folder, free_port, serving,
                           shipped, system_program)


def ask(port, *options):
    command = [f"{NAGIOS_PLUGINS}/check_nrpe", "-H", LOOPBACK, "-p", str(port), "-t", "30", *options]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@contextlib.contextmanager
def nrpe(folder, check):
    """Gives the port."""
    home, port = account_folder(folder / "nrpe"), free_port()
    (home / "linkhealth.cfg").write_text(shipped("nrpe/linkhealth.cfg", {"/usr/bin/check_linkhealth": check}))
    settings = {"server_address": LOOPBACK, "server_port": port, "allowed_hosts": LOOPBACK, "nrpe_user": USER,
                "nrpe_group": GROUP, "pid_file": home / "pid", "disable_syslog": 1, "log_file": home / "log",
                "include": home / "linkhealth.cfg"}
    (home / "nrpe.cfg").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    with serving([system_program("nrpe"), "-f", "-c", home / "nrpe.cfg"], folder / "nrpe.log", **AS_ACCOUNT) as server:
        server.wait_until(lambda: ask(port).stdout.startswith("NRPE v"))
        yield port
