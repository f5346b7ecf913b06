#!/bin/sh
set -e
drop_in="${DPKG_ROOT:-}@drop_in@"

# Undoes postrm, before dpkg takes the missing file for one that the site has deleted.
if [ "$1" = install ] && [ -e "$drop_in.removed" ] && [ ! -e "$drop_in" ]; then
    mv "$drop_in.removed" "$drop_in"
fi
