#!/bin/sh
# usage: sanitized.sh COMMAND...   Fails if the command does, or if any process below it leaves a sanitizer's report.
# A worker has no standard error, and the sampler survives its crash, so a test alone may not notice.
set -eu

reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT
chmod 1777 "$reports"  # some tests run the programs as other users

# The simulated firmware is preloaded, and so comes before ASan's runtime.
export ASAN_OPTIONS="log_path=$reports/report:verify_asan_link_order=0:handle_abort=1"
export UBSAN_OPTIONS="log_path=$reports/report:print_stacktrace=1"
# collectd shuts down without joining the threads of its unixsock plugin.
printf "race:%s\n" unixsock.so c_avl_get > "$reports/known"
export TSAN_OPTIONS="log_path=$reports/report:suppressions=$reports/known"

status=0
"$@" || status=$?
for report in "$reports"/report.*; do
    [ -e "$report" ] || break
    echo "A sanitizer's report from process ${report##*.}:"
    cat "$report"
    status=1
done
exit $status
