#!/bin/sh
# Runs a command with ROOT as its /. usage: enter.sh ROOT COMMAND...
# Only for new mount and PID namespaces: the mounts end with them, so deleting ROOT can never reach through one.
set -eu
[ $$ = 1 ] || { echo "enter.sh: not the first process of a namespace" >&2; exit 1; }
mount --make-rprivate /
mount --bind "$1" "$1"
cd "$1"
shift

mount -t proc proc proc
mount -t sysfs -o ro sysfs sys
mount -t tmpfs -o mode=755 tmpfs dev
for device in null zero full random urandom tty; do cp -a "/dev/$device" dev/; done
mkdir dev/pts dev/shm
mount -t devpts -o newinstance,ptmxmode=666,gid=5,mode=620 devpts dev/pts
mount -t tmpfs tmpfs dev/shm
ln -s pts/ptmx dev/ptmx
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr

pivot_root . mnt
cd /
umount --lazy /mnt
exec "$@"
