"""Headless Chromium, driven through its DevTools pipe."""

import base64
import contextlib
import json
import os
import select
import subprocess

from monitor import running, wait_until

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync
--disable-component-update --disable-dev-shm-usage --hide-scrollbars --remote-debugging-pipe""".split()
# Chromium wants its pipes as descriptors 3 and 4. No name resolves, so it reaches nothing but the file.
LAUNCH = 'exec chromium --host-resolver-rules="MAP * ~NOTFOUND" "$@" 3<&0 4>&1 < /dev/null > /dev/null'


@contextlib.contextmanager
def chromium(profile):
    flags = [*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    with running(["sh", "-c", LAUNCH, "sh", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                 stderr=subprocess.DEVNULL, bufsize=0) as process:
        yield Tab(process)


class Tab:
    def __init__(self, process):
        self.process, self.unread, self.calls, self.events, self.session = process, b"", 0, [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.resize(1440, 900)

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 120)[0], "Chromium does not answer"
            more = self.process.stdout.read(1 << 20)
            assert more, "Chromium ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            self.events.append(message)
        assert "result" in message, message
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def value(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def open(self, file):
        self.events.clear()
        self.call("Page.navigate", url=file.as_uri())
        wait_until(lambda: self.value("document.readyState + location.href") == f"complete{file.as_uri()}")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map((each) => each.textContent)")

    def click(self, selector, text=""):
        """With the mouse, on the first match that has this text."""
        x, y = self.value(f"""{{
            const target = [...document.querySelectorAll({json.dumps(selector)})]
                .find((each) => each.textContent.includes({json.dumps(text)}));
            target.scrollIntoView({{block: "center"}});
            const box = target.getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2]; }}""")
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def type(self, selector, text):
        self.click(selector)
        self.call("Input.insertText", text=text)

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
