# For /etc/grafana/provisioning/dashboards/.
apiVersion: 1
providers:
  - name: linkhealth-telegraf
    folder: linkhealth
    type: file
    options:
      path: /usr/share/linkhealth/grafana/telegraf/dashboards
