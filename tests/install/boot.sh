#!/bin/sh
# Inside a root, as the first process: boots its systemd on the simulated host in /srv/simulated.
# Neither this machine's /sys nor its kernel settings, modules or clock are within that systemd's reach.
set -eu
umount /sys
mkdir -p /srv/simulated/sys/fs/cgroup /srv/simulated/sys/devices
mount --bind /srv/simulated/sys /sys
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount --bind -o ro /proc/sys /proc/sys
[ ! -e /proc/sysrq-trigger ] || mount --bind -o ro /proc/sysrq-trigger /proc/sysrq-trigger
exec setpriv --bounding-set -sys_module,-sys_time,-sys_rawio,-audit_control,-audit_read,-mac_admin \
    env container=other /lib/systemd/systemd
