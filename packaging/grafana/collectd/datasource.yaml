# For /etc/grafana/provisioning/datasources/. The alert rules find the source by this uid.
apiVersion: 1
datasources:
  - name: linkhealth-collectd
    uid: linkhealth-collectd
    type: influxdb
    access: proxy
    url: http://influxdb.example.org:8086
    jsonData:
      dbName: collectd
      httpMode: POST
