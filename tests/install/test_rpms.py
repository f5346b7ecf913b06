"""The RPMs, under Debian's rpm in a fresh root. No distribution that uses RPMs takes part, so dependencies are only
compared, not resolved."""

import shutil
import subprocess

from booted import booted

NAMES = "linkhealth linkhealth-nagios linkhealth-collectd linkhealth-telegraf"
CONFIGURATION = ["/etc/collectd.d/linkhealth.conf", "/etc/linkhealth/linkhealth.toml", "/etc/nrpe.d/linkhealth.cfg",
                 "/etc/telegraf/telegraf.d/linkhealth.conf"]


def query(option, *rpms):
    return subprocess.check_output(["rpm", "-qp", option, *rpms], text=True).splitlines()


def test_they_state_their_needs(packages):
    [core] = packages.glob("first/linkhealth-[0-9]*.rpm")
    [version] = query("--queryformat=%{VERSION}-%{RELEASE}", core)
    assert query("--recommends", core) == ["mstflint"]
    assert any(need.startswith("libsqlite3.so") for need in query("--requires", core))
    for name in NAMES.split()[1:]:
        assert f"linkhealth = {version}" in query("--requires", *packages.glob(f"first/{name}-*.rpm"))
    files = query("--queryformat=[%{FILENAMES} %{FILEFLAGS:fflags}\n]", *packages.glob("first/*.rpm"))
    assert sorted(line.split()[0] for line in files if line.endswith(" cn")) == CONFIGURATION  # config, noreplace


def test_install_upgrade_and_removal(root, packages):
    for version in ("first", "next"):
        shutil.copytree(packages / version, root / "srv" / version)
    [core] = packages.glob("first/linkhealth_*.deb")
    libraries = subprocess.check_output(["dpkg-deb", "--field", core, "Depends"], text=True).split(",")
    root.install(" ".join(["systemd rpm libinih1", *(library.split()[0] for library in libraries)]))
    # As Fedora and its relatives do.
    (root / "usr/lib/systemd/system-preset/99-default.preset").write_text("disable *\n")

    with booted(root) as machine:
        machine.run("rpm --install --nodeps /srv/first/*.rpm")
        assert [machine.unit("linkhealth", key) for key in ("UnitFileState", "ActiveState")] == ["enabled", "active"]
        check = machine.attempt("/usr/lib64/nagios/plugins/check_linkhealth", user="daemon")
        assert check.returncode == 3 and check.stdout.startswith("LINKHEALTH UNKNOWN"), "there are no cards"
        assert (machine / "usr/lib64/collectd/linkhealth.so").exists()

        before = machine.unit("linkhealth", "MainPID")
        machine.run(f"echo '# edited' | tee -a {' '.join(CONFIGURATION)}; rpm --upgrade --nodeps /srv/next/*.rpm")
        assert machine.unit("linkhealth", "MainPID") not in ("0", before)
        assert machine.run(f"grep -l edited {' '.join(CONFIGURATION)}").split() == CONFIGURATION

        machine.run(f"rpm --erase {NAMES}")
        assert machine.unit("linkhealth", "ActiveState") == "inactive"
        assert machine.run("find /usr /run /etc/systemd /etc/collectd.d -name '*linkhealth*'") == ""
        assert (machine / "var/lib/linkhealth/history.db").exists()
