"""How each kind of fenced block in the manual is tried. The kind is the word after the opening fence."""

import json
import re
import subprocess

from manual.pages import PAGES, blocks_of, shows
from prometheus_client.parser import text_string_to_metric_families
from simhost import TOP
from stacks.collectd import aimed_at, collectd
from stacks.icinga import icinga_command
from stacks.influxdb import influxdb
from stacks.server import AS_ACCOUNT, system_program


def succeeds(command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert result.returncode == 0, result.stdout + result.stderr


def save_the_manuals_plan(desk):
    [plan] = [block for page in PAGES for block in blocks_of(page) if block.label == "csv"]
    (desk.home / "cables.csv").write_text(plan.text)


def shell(desk, text):
    """command lines, which must all succeed"""
    save_the_manuals_plan(desk)
    desk.run(text)


def console(desk, text):
    """command lines after "$ ", each above what it prints; ... stands for the rest of a line or, alone, for lines"""
    save_the_manuals_plan(desk)
    before, *parts = re.split(r"^\$ (.*)\n", text, flags=re.M)
    assert not before, 'begin the block with the command that prints it, after "$ "'
    for command, shown in zip(parts[::2], parts[1::2]):
        real = desk.run(command)
        assert shows(shown, real), f"`{command}` prints this. Copy from it, with ... for what you leave out:\n{real}"


def cron(desk, text):
    """a line of /etc/cron.d that leaves Prometheus metrics"""
    desk.run(text.split(maxsplit=6)[6])
    [written] = desk.root.rglob("*.prom")
    assert "linkhealth_port_raw_ber" in {family.name for family in text_string_to_metric_families(written.read_text())}


def configuration(desk, text):
    """linkhealth's configuration"""
    desk.monitor.config.write_text(text)
    result = desk.monitor.run("linkhealth", "config")
    assert (result.returncode, result.stderr) == (0, "")


def cabling_plan(desk, text):
    """the cabling plan, which other examples find in cables.csv"""
    (desk.home / "cables.csv").write_text(text)
    report = json.loads(desk.run("linkhealth fabric --json --plan cables.csv"))
    assert len(report["snapshot"]["readings"]["fabric"]["value"]["plan"]) > 0


def extra_options(desk, text):
    """the check's options for --extra-opts"""
    (desk.home / "plugins.ini").write_text(text)
    assert desk.run("check_linkhealth --extra-opts=@plugins.ini") != desk.run("check_linkhealth")


def site_readers_answer(desk, text):
    """what a site reader returns"""
    (desk.home / "reader.c").write_text(f"""#include <linkhealth/reader.h>
        int linkhealth_reader_version(void) {{ return linkhealth_reader_interface; }}
        int linkhealth_reader_read(const char* root, const char** text) {{ *text = {json.dumps(text)}; return 0; }}""")
    desk.run("cc -shared -fPIC -I include -o reader.so reader.c")
    desk.monitor.configure(site=[desk.home / "reader.so"])
    labels = {port["label"] for port in desk.monitor.sample()["readings"]["ports"]}
    assert {port["label"] for port in json.loads(text)["ports"]} <= labels


def icinga_objects(desk, text):
    """objects that Icinga 2 validates beside the shipped files"""
    agents = "".join(f'object Endpoint "{name}" {{ }}\n'
                     f'object Zone "{name}" {{ endpoints = [ "{name}" ]; parent = "master" }}\n'
                     for name in re.findall(r'object Host "(.*?)"', text))
    site = f"""object Endpoint "server" {{ }}
        object Zone "master" {{ endpoints = [ "server" ] }}
        template Host "generic-host" {{ import "node" }}
        {agents}{text}"""
    succeeds([*icinga_command(desk.folder, "/usr/bin/check_linkhealth", site), "--validate"], **AS_ACCOUNT)
    assert '"check_command":"linkhealth"' in (desk.folder / "icinga/icinga2.debug").read_text()


def influxql(desk, text):
    """a query that finds rows in what collectd sends to InfluxDB"""
    with influxdb() as influx, collectd(desk.folder, aimed_at(desk.monitor), influx, interval=3600) as daemon:
        daemon.send_one_reading()
        daemon.wait_until(lambda: influx.rows("collectd", text))


def prometheus_rules(desk, text):
    """alert rules, each of which promtool must see fire for a faulty host or a blind one"""
    printed = (desk.run("linkhealth show --format prometheus")
               + desk.run("linkhealth show --format prometheus --input missing.txt"))
    series = {line.rsplit(" ", 1)[0]: line.split()[-1] for line in printed.splitlines() if not line.startswith("#")}
    alerts = re.findall(r"alert: (\w+)", text)
    (desk.home / "rules.yml").write_text(text)
    (desk.home / "test.yml").write_text(json.dumps({"rule_files": ["rules.yml"], "tests": [{
        "interval": "1m",
        "input_series": [{"series": name, "values": f"{value}+0x20"} for name, value in series.items()],
        "promql_expr_test": [{"expr": 'count(count by (alertname) (ALERTS{alertstate="firing"}))', "eval_time": "20m",
                              "exp_samples": [{"labels": "{}", "value": len(alerts)}]}]}]}))
    succeeds([system_program("promtool"), "test", "rules", "test.yml"], cwd=desk.home)


def diagram(desk, text):
    """a drawing with arrows: the one kind that is not tried"""
    assert "->" in text and not re.search(r"^\$ |--[a-z]", text, re.M), "this is no diagram"


def excerpt(file, text):
    assert shows(f"...\n{text}...", (TOP / file).read_text()), f"{file} does not have these lines; copy them from it"


KINDS = {"sh": shell, "console": console, "cron": cron, "toml": configuration, "csv": cabling_plan,
         "ini": extra_options, "json": site_readers_answer, "icinga2": icinga_objects, "sql": influxql,
         "yaml": prometheus_rules, "diagram": diagram}
ADVICE = ("Every block in the manual is tried. After its opening fence, say which kind it is:\n"
          + "".join(f"  {kind}: {check.__doc__}\n" for kind, check in KINDS.items())
          + "  LANGUAGE FILE, as in `ini packaging/systemd/linkhealth.service`: lines of that file\n"
          "or add a kind to tests/e2e/manual/examples.py.")
