from stacks.server import GROUP, LOOPBACK, NAGIOS_PLUGINS, USER, account_folder, shipped, system_program


def icinga_command(folder, check, site):
    home = account_folder(folder / "icinga")
    (home / "icinga2.conf").write_text(f"""
        const PluginDir = "{NAGIOS_PLUGINS}"
        const NodeName = "server"
        include <itl>
        include <plugins>
        {shipped("icinga2/linkhealth-command.conf", {"/usr/bin/check_linkhealth": check})}
        {shipped("icinga2/linkhealth-services.conf")}
        template Host "node" {{ check_command = "dummy"; enable_active_checks = false; address = "{LOOPBACK}" }}
        {site}""")
    places = [f"-D{name}Dir={home}" for name in ("Data", "Log", "Cache", "Spool", "InitRun", "Config")]
    return [system_program("icinga2"), "daemon", "-c", home / "icinga2.conf", *places, f"-DZonesDir={home}/zones",
            f"-DRunAsUser={USER}", f"-DRunAsGroup={GROUP}", "--no-stack-rlimit"]
