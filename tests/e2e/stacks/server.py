"""What it takes to run a distribution's daemon in a test, as root or as anyone else."""

import contextlib
import grp
import os
import pwd
import shlex
import shutil
import socket
import subprocess

from monitor import BIN, running, wait_until
from simhost import TOP

LOOPBACK = "127.0.0.1"
NAGIOS_PLUGINS = "/usr/lib/nagios/plugins"
# Nagios, Icinga and NRPE will not stay root.
ACCOUNT = pwd.getpwnam("nagios") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
USER, GROUP = ACCOUNT.pw_name, grp.getgrgid(ACCOUNT.pw_gid).gr_name
AS_ACCOUNT = {"user": USER, "group": GROUP, "extra_groups": [], "cwd": "/"} if os.getuid() == 0 else {}
os.umask(0o022)  # that account must be able to read what the tests write


def system_program(name):
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    assert path, f"{name} is not installed; ./dev test installs it"
    return path


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


def shipped(name, replacements=()):
    """A file of packaging/, with only its paths and addresses replaced."""
    text = (TOP / "packaging" / name).read_text()
    for old, new in dict(replacements).items():
        assert old in text, f"{name} does not mention {old}"
        text = text.replace(old, str(new))
    return text


def account_folder(path):
    path.mkdir(parents=True)
    shutil.chown(path, USER, GROUP)
    return path


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def exec_line(*command):
    return f'exec {shlex.join(map(str, command))} "$@"'


def staged_check(monitor, folder):
    """check_linkhealth, aimed at the simulated host. A copy, since the account may not enter the checkout."""
    stage = folder / "stage"
    if not stage.exists():
        stage.mkdir()
        for program in ("linkhealth", "check_linkhealth"):
            shutil.copyfile(BIN / program, stage / program)
            (stage / program).chmod(0o755)
    return script(stage / "check", exec_line(stage / "check_linkhealth", *monitor.options))


class Server:
    def __init__(self, process, log):
        self.process, self.log_file = process, log

    def log(self):
        return self.log_file.read_text(errors="replace")

    def wait_until(self, condition):
        def holds():
            assert self.process.poll() is None, "the server has ended"
            return condition()
        return wait_until(holds)


@contextlib.contextmanager
def serving(command, log, **options):
    """pytest shows the log when a test fails."""
    with open(log, "wb") as output:
        with running(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options) as process:
            server = Server(process, log)
            try:
                yield server
            finally:
                print(f"{log.name}:\n{server.log()[-4000:]}")
