"""The shipped objects in the real Nagios 4, checking locally and through NRPE."""

import re

from stacks.faults import FAULTY_BER_LOG10, STALE_S, AgeingLink, publish
from stacks.nrpe import nrpe
from stacks.server import (AS_ACCOUNT, GROUP, LOOPBACK, NAGIOS_PLUGINS, USER, account_folder, exec_line, script,
                           serving, shipped, staged_check, system_program)

SITE = f"""
define command {{
    command_name nothing
    command_line /bin/true
}}
define contact {{
    contact_name operator
    host_notification_commands nothing
    service_notification_commands nothing
}}
define host {{
    name node
    address {LOOPBACK}
    max_check_attempts 1
    contacts operator
    register 0
}}
define host {{
    use node
    host_name remote
    hostgroups linkhealth
}}
define host {{
    use node
    host_name server
    hostgroups linkhealth-local
}}
"""


def nagios(folder, check, nrpe_port):
    home = account_folder(folder / "nagios")
    script(home / "check_nrpe", exec_line(f"{NAGIOS_PLUGINS}/check_nrpe", "-p", nrpe_port))
    (home / "resource_file").write_text(f"$USER1$={home}\n")
    (home / "cfg_file").write_text(shipped("nagios/linkhealth.cfg", {"/usr/bin/check_linkhealth": check}) + SITE)
    files = """cfg_file resource_file log_file object_cache_file status_file lock_file temp_file command_file
               query_socket""".split()
    settings = {**{name: home / name for name in files}, "temp_path": home, "check_result_path": home,
                "nagios_user": USER, "nagios_group": GROUP, "check_for_updates": 0, "use_syslog": 0,
                "interval_length": 1, "status_update_interval": 2, "service_inter_check_delay_method": "n",
                "check_workers": 1, "retain_state_information": 0}
    (home / "nagios.cfg").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    return serving([system_program("nagios4"), home / "nagios.cfg"], folder / "nagios.log", **AS_ACCOUNT)


def services_in(state, folder):
    """Both services' status, once both have been checked and found in this state."""
    status = folder / "nagios/status_file"
    blocks = re.findall(r"servicestatus \{(.*?)\n\t\}", status.read_text() if status.exists() else "", re.DOTALL)
    services = [dict(re.findall(r"\t(\w+)=(.*)", block)) for block in blocks]
    reached = [each for each in services if (each["has_been_checked"], each["current_state"]) == ("1", str(state))]
    return len(reached) == 2 and reached


def test_a_fault_and_its_ber_reach_nagios_and_then_go_stale(monitor, host, folder):
    link = AgeingLink(host)
    publish(monitor)
    check = staged_check(monitor, folder)
    with nrpe(folder, check) as port, nagios(folder, check, port) as server:
        server.wait_until(lambda: services_in(0, folder))
        link.run()
        publish(monitor)
        for service in server.wait_until(lambda: services_in(2, folder)):
            assert service["plugin_output"].startswith(f"LINKHEALTH CRITICAL - {link.label} ber.raw")
            assert f"'{link.label}_raw_ber_log10'={FAULTY_BER_LOG10} " in service["performance_data"]
            assert "ber.raw" in service["long_plugin_output"]
        host.advance(STALE_S)
        for service in server.wait_until(lambda: services_in(3, folder)):
            assert "raw_ber" not in service["performance_data"]
