# shellcheck shell=sh
# collectd may include every file of this directory, whatever its suffix, and does not start if one loads a plugin that
# is gone.
if [ "$1" = 0 ]; then
    rm -f /etc/collectd.d/linkhealth.conf.rpmnew
    if [ -e /etc/collectd.d/linkhealth.conf.rpmsave ]; then
        mv /etc/collectd.d/linkhealth.conf.rpmsave /etc/collectd-linkhealth.conf.rpmsave || :
    fi
fi
