# For /etc/grafana/provisioning/dashboards/.
apiVersion: 1
providers:
  - name: linkhealth-collectd
    folder: linkhealth
    type: file
    options:
      path: /usr/share/linkhealth/grafana/collectd/dashboards
