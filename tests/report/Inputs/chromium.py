"""Drives a headless Chromium through its DevTools protocol, over a pair of pipes."""

import base64
import json
import os
import signal
import subprocess

KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27}
PATIENCE = 300

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    # The pages are local files, and the browser is to reach nothing else.
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # Chromium refuses to start its sandbox as root.
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


class Browser:
    """One tab. `errors` collects the exceptions that a page's script throws."""

    def __init__(self, folder):
        # The browser reads commands from descriptor 3, and answers on descriptor 4.
        script = 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2'
        command = ["sh", "-c", script, "-", f"--user-data-dir={folder}", *FLAGS]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread, self.count, self.session, self.errors = b"", 0, {}, []
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        self.call("Page.enable")
        self.call("Runtime.enable")

    def close(self):
        self.process.stdin.close()
        self.process.wait(PATIENCE)

    def receive(self):
        while b"\0" not in self.unread:
            # A browser that hangs ends the test, through this signal.
            signal.alarm(PATIENCE)
            more = self.process.stdout.read1()
            signal.alarm(0)
            assert more, "the browser has exited"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if message.get("method") == "Runtime.exceptionThrown":
            self.errors.append(message["params"])
        return message

    def call(self, method, **params):
        self.count += 1
        request = {"id": self.count, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self.receive()).get("id") != self.count:
            pass
        assert "result" in answer, answer
        return answer["result"]

    def evaluate(self, expression):
        answer = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def settle(self):
        """Waits until the page has loaded, and has handled the events that are under way."""
        self.evaluate("""new Promise(function check(done) {
            if (document.readyState !== "complete") setTimeout(check, 10, done);
            else requestAnimationFrame(() => setTimeout(done));
        })""")

    def open(self, url, width=1200, height=800, scheme="light"):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        # Going to a fragment of the present page would not load it again.
        for address in ["about:blank", url]:
            self.call("Page.navigate", url=address)
            self.settle()

    def click(self, selector):
        x, y = self.evaluate(f"""{{
            const element = document.querySelector({json.dumps(selector)});
            element.scrollIntoView({{block: "nearest"}});
            const box = element.getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2];
        }}""")
        for kind in ["mousePressed", "mouseReleased"]:
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.settle()

    def press(self, key):
        event = {"key": key, "code": key, "windowsVirtualKeyCode": KEY_CODES[key]}
        text = "\r" if key == "Enter" else ""
        self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
        self.call("Input.dispatchKeyEvent", type="keyUp", **event)
        self.settle()

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(each => each.textContent)"
        )

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
