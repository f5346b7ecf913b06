#!/bin/sh
# Prints this node's state and jobs for readers.scheduler. usage: linkhealth-slurm-state.sh [NODE]
set -eu
node=${1:-$(hostname -s)}
scontrol --oneliner show node "$node"
echo "job=$(squeue --noheader --states=running --nodelist="$node" --format=%A | paste -s -d, -)"
