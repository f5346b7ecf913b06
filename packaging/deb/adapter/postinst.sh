#!/bin/sh
set -e

# A restart leaves a gap in the host's other monitoring, so the site chooses when.
if [ "$1" = configure ] && [ -z "$2" ]; then
    echo "@daemon@ will read @drop_in@ when it next starts."
fi
