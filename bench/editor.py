#!/usr/bin/env python3
"""Measures how long after an edit `lanewise lsp` has published a file's findings.

Each edit adds a comment to the end of the file, once the server has gone idle. The server compiles
all that follows the file's first #include lines again, wherever the edit is.
"""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any


class Client:
    """The editor's end of the protocol. The server's tests use it too."""

    def __init__(self, command: list[str], capabilities: Any = None) -> None:
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.version = self.requests = 0
        # What has arrived, but was not waited for yet.
        self.unread: list[Any] = []
        self.request("initialize", {"capabilities": capabilities or {}})
        self.notify("initialized", {})

    def send(self, **message: Any) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> Any:
        assert self.server.stdout
        length = int(self.server.stdout.readline().split()[1])
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(length))

    def wait_for(self, is_wanted: Any) -> Any:
        while not (found := [each for each in self.unread if is_wanted(each)]):
            self.unread.append(self.receive())
        self.unread.remove(found[0])
        return found[0]

    def notify(self, method: str, params: Any) -> None:
        self.send(method=method, params=params)

    def request(self, method: str, params: Any) -> Any:
        self.requests += 1
        self.send(id=self.requests, method=method, params=params)
        return self.wait_for(lambda it: it.get("id") == self.requests and "method" not in it)

    def open(self, uri: str, text: str) -> None:
        self.version += 1
        item = {"uri": uri, "languageId": "", "version": self.version, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def edit(self, uri: str, text: str) -> None:
        self.version += 1
        self.notify("textDocument/didChange",
                    {"textDocument": {"uri": uri, "version": self.version},
                     "contentChanges": [{"text": text}]})

    def diagnostics(self, uri: str, version: int | None = None) -> Any:
        """Waits for the next ones of the document, or for those of one version."""
        return self.wait_for(lambda it: it.get("method") == "textDocument/publishDiagnostics"
                             and it["params"]["uri"] == uri
                             and version in (None, it["params"].get("version"))
                             )["params"]["diagnostics"]

    def workers(self) -> list[int]:
        return [int(word) for task in Path(f"/proc/{self.server.pid}/task").iterdir()
                for word in (task / "children").read_text().split()]

    def processor_seconds(self) -> float:
        """Of the server and its worker, from the scheduler's counts of nanoseconds."""
        return sum(int((task / "schedstat").read_text().split()[0]) / 1e9
                   for pid in [self.server.pid, *self.workers()]
                   for task in Path(f"/proc/{pid}/task").iterdir())

    def close(self) -> int:
        self.request("shutdown", None)
        self.notify("exit", None)
        return self.server.wait()


def wait_until_idle(client: Client) -> None:
    while True:
        before = client.processor_seconds()
        time.sleep(0.2)
        if client.processor_seconds() - before < 0.004:
            return


def measure(client: Client, path: Path, edits: int) -> str:
    uri, text = path.resolve().as_uri(), path.read_text(errors="replace")
    walls, processors = [], []
    for edit in range(edits + 1):
        wait_until_idle(client)
        processor, start = client.processor_seconds(), time.monotonic()
        (client.edit if edit else client.open)(uri, f"{text}\n// {edit}\n")
        shown = client.diagnostics(uri, client.version)
        walls.append(1000 * (time.monotonic() - start))
        processors.append(1000 * (client.processor_seconds() - processor))
    client.notify("textDocument/didClose", {"textDocument": {"uri": uri}})
    return (f"{text.count(chr(10)):6} {len(shown):6} {processors[0]:8.0f} "
            f"{statistics.median(processors[1:]):8.0f} {statistics.median(walls[1:]):8.0f}  {path}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--lanewise", default="build/bin/lanewise")
    parser.add_argument("--edits", type=int, default=5)
    arguments = parser.parse_args()
    client = Client([arguments.lanewise, "lsp"])
    print(" lines  shown     open     edit     wall  (ms of processor time, and then of wall time)")
    for path in arguments.files:
        print(measure(client, path, arguments.edits), flush=True)
    client.close()


if __name__ == "__main__":
    main()
