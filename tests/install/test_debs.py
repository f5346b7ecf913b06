"""The Debian packages, on a fresh Debian 12 with systemd, collectd and NRPE, whose /sys is a simulated host's."""

import contextlib
import json
import shutil
import subprocess

import pytest

from booted import booted
from fresh_root import APT
from monitor import wait_until
from simhost import BUILD, REGISTERS, Host

NAMES = "linkhealth linkhealth-nagios linkhealth-collectd linkhealth-telegraf"
CHECK = "/usr/lib/nagios/plugins/check_linkhealth --require ber,optics,pcie"
SNAPSHOT = "run/linkhealth/snapshot.json"
CONFIGURATION = "etc/linkhealth/linkhealth.toml"
DROP_INS = ("etc/collectd/collectd.conf.d/linkhealth.conf", "etc/telegraf/telegraf.d/linkhealth.conf",
            "etc/nagios/nrpe.d/linkhealth.cfg")
OVERRIDES = "run/systemd/system/linkhealth.service.d"
EDIT = "# the site's own line\n"


def test_lintian_has_no_error_or_warning(packages):
    debs = list(packages.glob("first/*.deb"))
    assert len(debs) == len(NAMES.split())
    result = subprocess.run(["lintian", "--fail-on", "error,warning", *debs], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def simulate_cards(root):
    """One healthy card, and one with a dirty lane, which only mstlink can see."""
    host = Host(root / "srv/simulated")
    host.add_card().ndr_link()
    host.add_card().ndr_link(lane_ber=(4e-10, 2e-10, 4e-5, 6e-10), rx_dbm=(1, 1, -7, 1))
    shutil.copytree(REGISTERS, root / "srv/registers")
    for card in host.cards:
        registers = card.path / "mlxsim.regs"
        registers.write_text(registers.read_text().replace(str(REGISTERS), "/srv/registers"))
    shutil.copy(BUILD / "tests/libmlxsim.so", root / "srv")


@pytest.fixture(scope="module")
def running(root, packages):
    # collectd's stock configuration needs libmnl0, which it only recommends.
    root.install("systemd collectd libmnl0 nagios-nrpe-server nagios-nrpe-plugin")
    for version in ("first", "next"):
        shutil.copytree(packages / version, root / "srv" / version)
    root.run(f"{APT} install --download-only /srv/first/*.deb")
    simulate_cards(root)
    (root / "etc/collectd/collectd.conf.d/site.conf").write_text(
        'Hostname "node"\nLoadPlugin csv\n<Plugin csv>\n  DataDir "/srv/values"\n</Plugin>\n')
    (root / "etc/nagios/nrpe_local.cfg").write_text("server_address=127.0.0.1\n")
    with booted(root) as machine:
        (machine / "dev/kmsg").write_text("")
        yield machine


def install(machine, version="first"):
    machine.run(f"{APT} install /srv/{version}/*.deb")


def sampler(machine, key):
    return machine.unit("linkhealth", key)


def verdict(machine):
    """The nagios user's, once mstlink has answered."""
    def judged():
        result = machine.attempt(CHECK, user="nagios")
        return result.returncode == 1 and "not checked" not in result.stdout and result.stdout
    return wait_until(judged)


def edit_conffiles(machine):
    for name in (CONFIGURATION, *DROP_INS):
        with (machine / name).open("a") as file:
            file.write(EDIT)


def override_unit(machine, settings):
    (machine / OVERRIDES / "test.conf").write_text(f"[Service]\n{settings}\n")
    machine.run("systemctl daemon-reload; systemctl restart linkhealth")


@contextlib.contextmanager
def card_pulled(machine):
    card = (machine.root / "srv/simulated/sys/class/infiniband/mlx5_0/device").resolve()
    aside = card.rename(machine.root / "srv/pulled")
    try:
        yield
    finally:
        aside.rename(card)


@pytest.fixture
def machine(running):
    """Without linkhealth. All that is added to its unit is the simulated firmware."""
    (running / OVERRIDES).mkdir()
    (running / OVERRIDES / "simulator.conf").write_text(
        "[Service]\nEnvironment=LD_PRELOAD=/srv/libmlxsim.so MLXSIM_ROOT=/. "
        "MLXSIM_REGS=/srv/registers/cx7-ndr-healthy.regs\n")
    yield running
    print(running.attempt("systemctl status --lines 20 linkhealth collectd nagios-nrpe-server").stdout)
    running.run(f"dpkg --purge {NAMES}; rm -rf /{OVERRIDES}")


@pytest.fixture
def installed(machine):
    install(machine)
    verdict(machine)
    return machine


def test_the_nagios_user_gets_the_verdict_of_the_root_sampler(machine):
    daemons = [machine.unit(name, "MainPID") for name in ("collectd", "nagios-nrpe-server")]
    install(machine)
    assert [sampler(machine, key) for key in ("UnitFileState", "ActiveState")] == ["enabled", "active"]
    assert "0" not in daemons
    assert daemons == [machine.unit(name, "MainPID") for name in ("collectd", "nagios-nrpe-server")]

    assert verdict(machine).startswith("LINKHEALTH WARNING - mlx5_1:1 ber.raw: raw BER 4e-5 on lane 2")
    status = (machine / SNAPSHOT).stat()
    assert (status.st_uid, status.st_mode & 0o777) == (0, 0o644)
    assert "port=mlx5_1:1 state=1i" in machine.run("echo | linkhealth-telegraf", user="nagios")
    machine.run("systemctl restart nagios-nrpe-server")
    wait_until(lambda: "mlx5_1:1 ber.raw" in machine.attempt(
        "/usr/lib/nagios/plugins/check_nrpe -H 127.0.0.1 -c check_linkhealth").stdout)

    machine.run("systemctl stop linkhealth")
    assert not (machine / SNAPSHOT).exists() and sampler(machine, "Result") == "success"
    blind = machine.attempt(CHECK, user="nagios")
    assert blind.returncode == 3 and "not checked" in blind.stdout
    machine.run("rm -rf /var/tmp/linkhealth-$(id -u nagios)")


def test_collectd_loads_the_plugin(installed):
    installed.run("systemctl restart collectd")
    wait_until(lambda: installed.attempt("grep ,1.000000 /srv/values/node/linkhealth-mlx5_1:1/gauge-state-*").stdout)


def test_the_sandbox_lets_the_readers_through_and_no_more(installed):
    runs = json.loads((installed / SNAPSHOT).read_text())["readers"]
    assert {"sysfs", "hwmon", "mlxlink", "kmsg"} <= {run["reader"] for run in runs if not run.get("gap")}
    assert list((installed / "tmp/mstflint_lockfiles").iterdir())

    # Major 60 is for local use and has no driver: "No such device" shows that the sandbox let the call through.
    installed.run("mknod /dev/driver c 60 0; mknod /dev/disk b 60 0")
    # The service does not start unless it can open a generic netlink socket, as the ethtool reader does.
    override_unit(installed,
                  "ExecStartPre=/usr/bin/perl -e 'socket(S, 16, 3, 16) or die'\n"
                  "ExecStartPre=-/bin/sh -c 'exec 2> /tmp/refusals; cat /dev/driver /dev/disk; touch /etc/a /sys/a'")
    assert [line.split(": ")[-1] for line in (installed / "tmp/refusals").read_text().splitlines()] == [
        "No such device or address", "Operation not permitted", "Read-only file system", "Read-only file system"]


def test_reload_reads_the_configuration(installed):
    (installed / CONFIGURATION).write_text('[labels]\nrack = "reloaded"\n')
    installed.run("systemctl reload linkhealth")
    wait_until(lambda: "reloaded" in (installed / SNAPSHOT).read_text())


def test_the_watchdog_replaces_a_sampler_that_has_stopped(installed):
    override_unit(installed, "WatchdogSec=30")
    fed = sampler(installed, "WatchdogTimestampMonotonic")
    wait_until(lambda: sampler(installed, "WatchdogTimestampMonotonic") != fed)
    assert sampler(installed, "NRestarts") == "0"

    installed.run(f"kill -STOP {sampler(installed, 'MainPID')}")
    wait_until(lambda: sampler(installed, "Result") == "watchdog" and sampler(installed, "MainPID") == "0")
    assert (installed / SNAPSHOT).exists(), "it has to stay, and go stale"
    wait_until(lambda: sampler(installed, "ActiveState") == "active")
    assert "ber.raw" in verdict(installed)


def test_an_upgrade_restarts_the_sampler_and_keeps_history_and_edits(installed):
    edit_conffiles(installed)
    # Only the history knows of a card that has gone.
    with card_pulled(installed):
        wait_until(lambda: "link.missing" in installed.attempt(CHECK, user="nagios").stdout)
        before = sampler(installed, "MainPID")
        install(installed, "next")
        assert installed.run("dpkg-query -W -f '${Version}' linkhealth-collectd").endswith("+1")
        assert sampler(installed, "ActiveState") == "active" and sampler(installed, "MainPID") != before
        assert "mlx5_0:1 link.missing" in installed.attempt(CHECK, user="nagios").stdout
    assert all((installed / name).read_text().endswith(EDIT) for name in (CONFIGURATION, *DROP_INS))


def test_an_upgrade_leaves_a_disabled_sampler_alone(installed):
    installed.run("systemctl disable --now linkhealth")
    install(installed, "next")
    assert [sampler(installed, key) for key in ("UnitFileState", "ActiveState")] == ["disabled", "inactive"]


def test_a_plugin_needs_the_core_of_its_own_version(installed):
    mixed = installed.attempt("apt-get --simulate install /srv/next/linkhealth-collectd_*.deb")
    assert mixed.returncode != 0 and "Depends: linkhealth (= " in mixed.stdout


def test_the_sites_policy_can_forbid_the_start(machine):
    with machine.root.services_forbidden():
        install(machine)
    assert [sampler(machine, key) for key in ("UnitFileState", "ActiveState")] == ["enabled", "inactive"]


def test_removal_breaks_no_daemon_and_a_reinstall_brings_the_edits_back(installed):
    edit_conffiles(installed)
    installed.run(f"{APT} remove {NAMES}")
    assert sampler(installed, "ActiveState") == "inactive" and not (installed / SNAPSHOT).exists()
    assert (installed / "var/lib/linkhealth/history.db").exists()
    assert not any((installed / name).exists() for name in DROP_INS)
    installed.run("systemctl restart collectd nagios-nrpe-server")

    install(installed)
    assert sampler(installed, "ActiveState") == "active"
    assert all((installed / name).read_text().endswith(EDIT) for name in (CONFIGURATION, *DROP_INS))


@pytest.mark.parametrize("verbs", [["purge"], ["remove", "purge"]], ids=" ".join)
def test_purging_leaves_nothing(installed, verbs):
    edit_conffiles(installed)
    shutil.rmtree(installed / OVERRIDES)
    for verb in verbs:
        installed.run(f"dpkg --{verb} {NAMES}")
    assert installed.run("find /etc /usr /run /var/lib -ipath '*linkhealth*' ! -path '/var/lib/collectd/*'"
                         " -o -path /etc/telegraf") == ""
    assert sampler(installed, "LoadState") == "not-found"
