#!/bin/sh
set -e
drop_in="${DPKG_ROOT:-}@drop_in@"

case $1 in
    remove | abort-install)
        # dpkg keeps a conffile, but collectd and Telegraf refuse to start with one whose plugin is gone.
        if [ -e "$drop_in" ]; then mv "$drop_in" "$drop_in.removed"; fi
        ;;
    purge)
        rm -f "$drop_in.removed"
        ;;
esac
