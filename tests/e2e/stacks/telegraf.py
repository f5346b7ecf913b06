"""A stand-in for Telegraf, which Debian does not package. It treats its child as inputs.execd does."""

import contextlib
import queue
import re
import signal
import subprocess
import threading
import tomllib

from monitor import BIN, running, wait_until
from stacks.server import shipped

INSTALLED = "/usr/bin/linkhealth-telegraf"


def settings():
    [execd] = tomllib.loads(shipped("telegraf/linkhealth.conf", {INSTALLED: BIN / "linkhealth-telegraf"}))[
        "inputs"]["execd"]
    return execd


def with_host_tag(lines, name):
    """What Telegraf's agent adds."""
    return re.sub(rb"(?m)^linkhealth_\w+", lambda start: start[0] + b",host=" + name.encode(), lines)


def one_batch(*arguments, **options):
    result = subprocess.run([*settings()["command"], *map(str, arguments)], input=b"\n", capture_output=True,
                            timeout=60, **options)
    assert result.returncode == 0 and result.stdout.endswith(b"\n"), result.stderr
    return result.stdout


class Execd:
    def __init__(self, process, mode):
        self.process, self.mode, self.lines, self.held = process, mode, queue.Queue(), []
        self.reader = threading.Thread(target=lambda: [self.lines.put(line) for line in process.stdout], daemon=True)
        self.reader.start()

    def listens(self):
        """Telegraf's first signal comes an interval after the start. This waits only as long as it must."""
        with open(f"/proc/{self.process.pid}/status") as status:
            return int(re.search(r"SigBlk:\s*(\w+)", status.read())[1], 16) >> (signal.SIGUSR2 - 1) & 1

    def tick(self):
        if self.mode == "STDIN":
            self.process.stdin.write(b"\n")
            self.process.stdin.flush()
        elif self.mode != "none":
            wait_until(self.listens)
            self.process.send_signal(signal.Signals[self.mode])

    def next_stamp(self):
        """Of the next batch, each of which opens with the host's line."""
        while not (line := self.lines.get(timeout=60)).startswith(b"linkhealth_host"):
            self.held.append(line)
        self.held.append(line)
        return int(line.split()[-1])

    def gather(self):
        self.tick()
        return self.next_stamp()

    def stop(self):
        """Closes stdin, and returns the exit code, all that was written, and the log's lines."""
        self.process.stdin.close()
        code = self.process.wait(30)
        self.reader.join(30)
        return code, b"".join([*self.held, *self.lines.queue]), self.process.stderr.read().decode().splitlines()


@contextlib.contextmanager
def execd(monitor, *arguments, mode=None):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with running([*settings()["command"], *monitor.options, *arguments], env=monitor.environment, **pipes) as process:
        yield Execd(process, mode or settings()["signal"])
