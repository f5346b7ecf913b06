"""Clone HEAD into a fresh Debian 12 that has only git, and run the commands that the README opens with."""

import re
import subprocess
import time

from fresh_root import TOP, fresh_root


def main():
    with fresh_root() as root:
        root.install("git")
        subprocess.run(["git", "-c", f"safe.directory={TOP}", "-C", TOP, "bundle", "create", "--quiet",
                        root / "srv/linkhealth.bundle", "HEAD"], check=True)
        root.run("git clone --quiet --bare /srv/linkhealth.bundle /srv/linkhealth.git;"
                 "git -c advice.detachedHead=false clone --quiet file:///srv/linkhealth.git /srv/linkhealth")
        commands = re.search(r"```sh\n(.+?)```", (root / "srv/linkhealth/README.md").read_text(), re.DOTALL)[1]
        for command in commands.splitlines():
            print(f"$ {command}", flush=True)
            start = time.monotonic()
            root.run(f"cd /srv/linkhealth; {command}")
            print(f"passed in {time.monotonic() - start:.0f} s: {command}", flush=True)


if __name__ == "__main__":
    main()
