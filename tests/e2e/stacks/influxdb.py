import contextlib
import http.client
import json
import socket
import tempfile
from pathlib import Path
from urllib.parse import urlencode

from stacks.server import LOOPBACK, free_port, serving, shipped, system_program


class InfluxDb:
    def __init__(self):
        self.port, self.collectd_port = free_port(), free_port(socket.SOCK_DGRAM)

    def post(self, path, body, **parameters):
        with contextlib.closing(http.client.HTTPConnection(LOOPBACK, self.port, timeout=60)) as connection:
            form = {"Content-Type": "application/x-www-form-urlencoded"} if path == "query" else {}
            connection.request("POST", f"/{path}?{urlencode(parameters)}", body, form)
            response = connection.getresponse()
            text = response.read().decode()
        assert response.status in (200, 204), text
        return text

    def write(self, database, lines):
        self.post("write", lines, db=database)

    def rows(self, database, query):
        """Each row as a dictionary of its tags and columns."""
        results = json.loads(self.post("query", urlencode({"q": query}), db=database, epoch="ms"))["results"]
        assert not any("error" in result for result in results), f"{query}: {results}"
        return [{"measurement": series.get("name"), **series.get("tags", {}), **dict(zip(series["columns"], values))}
                for result in results for series in result.get("series", []) for values in series.get("values", [])]

    def last(self, database, field, measurement, **tags):
        where = " AND ".join(f"\"{tag}\" = '{value}'" for tag, value in tags.items())
        rows = self.rows(database, f'SELECT last("{field}") FROM "{measurement}"' + (where and f" WHERE {where}"))
        return rows[0]["last"] if rows else None

    def create(self, database):
        self.rows("", f'CREATE DATABASE "{database}"')
        return database

    def answers(self):
        with contextlib.suppress(ConnectionError):
            return self.create("collectd")


@contextlib.contextmanager
def influxdb():
    with tempfile.TemporaryDirectory(prefix="lh-") as name:
        folder, database = Path(name), InfluxDb()
        listener = shipped("collectd/influxdb.conf", {":25826": f"{LOOPBACK}:{database.collectd_port}"})
        (folder / "influxdb.conf").write_text(f"""
            reporting-enabled = false
            bind-address = "{LOOPBACK}:{free_port()}"
            [meta]
            dir = "{folder}/meta"
            [data]
            dir = "{folder}/data"
            wal-dir = "{folder}/wal"
            query-log-enabled = false
            [monitor]
            store-enabled = false
            [http]
            bind-address = "{LOOPBACK}:{database.port}"
            log-enabled = false
            {listener}""")
        command = [system_program("influxd"), "run", "-config", folder / "influxdb.conf"]
        with serving(command, folder / "influxdb.log") as server:
            server.wait_until(database.answers)
            database.log = server.log
            try:
                yield database
            finally:
                server.process.kill()  # at SIGTERM it sometimes hangs, and its data is not kept
