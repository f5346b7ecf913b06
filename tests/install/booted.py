"""A root under its own systemd, in namespaces whose only interface is loopback."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

from fresh_root import ENVIRONMENT, HERE
from monitor import wait_until


class Machine:
    def __init__(self, root, pid):
        self.root, self.pid = root, pid

    def __truediv__(self, name):
        """A path as the machine sees it, /run and /dev included."""
        return Path(f"/proc/{self.pid}/root") / name

    def attempt(self, script, user="root"):
        command = ["nsenter", "--all", "--target", str(self.pid),
                   "setpriv", "--reuid", user, "--regid", user, "--init-groups", "sh", "-ec", script]
        return subprocess.run(command, env=ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              timeout=600)

    def run(self, script, user="root"):
        result = self.attempt(script, user)
        assert result.returncode == 0, f"{script}\n{result.stdout}{result.stderr}"
        return result.stdout.strip()

    def unit(self, name, key):
        return self.run(f"systemctl show --value --property {key} {name}")


@contextlib.contextmanager
def own_control_group():
    """A new one below this process's, in the unified hierarchy."""
    mounted = subprocess.check_output(["findmnt", "--first-only", "-n", "-o", "TARGET", "-t", "cgroup2"], text=True)
    [own] = [line[4:] for line in Path("/proc/self/cgroup").read_text().splitlines() if line.startswith("0::/")]
    group = Path(mounted.strip()) / own / f"linkhealth-install-test-{os.getpid()}"
    group.mkdir()
    try:
        yield group
    finally:
        wait_until(lambda: "populated 0" in (group / "cgroup.events").read_text())
        for folder, _, _ in os.walk(group, topdown=False):
            os.rmdir(folder)


@contextlib.contextmanager
def booted(root):
    shutil.copy(HERE / "boot.sh", root / "srv")
    with own_control_group() as group:
        joining = ["sh", "-c", 'echo $$ > "$0/cgroup.procs" && exec "$@"', group]
        unshare = subprocess.Popen([*joining, *root.entering("--net", "--ipc", "--uts", "--cgroup"), "/srv/boot.sh"],
                                   env=ENVIRONMENT, stdin=subprocess.DEVNULL)
        try:
            # systemd moves itself there, so it has left this machine's file system before anything joins it.
            init = group / "init.scope/cgroup.procs"
            wait_until(lambda: unshare.poll() is not None or init.exists() and init.read_text())
            assert unshare.poll() is None, "systemd did not boot"
            machine = Machine(root, int(init.read_text().split()[0]))
            wait_until(lambda: machine.attempt("systemctl is-active multi-user.target").returncode == 0)
            yield machine
        finally:
            unshare.kill()
            unshare.wait()
