"""The little of an editor that benchmark.py needs. Memory figures come from /proc, so it needs Linux."""

import contextlib
import json
import queue
import re
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = Any
PATIENCE_SECONDS = 600


class Editor:
    """One server, with the files that are open in it. Columns count UTF-8 bytes."""

    def __init__(self, tdls: Path, folder: Path) -> None:
        self.process = subprocess.Popen([tdls], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.texts: dict[Path, str] = {}
        self.versions: dict[Path, int] = {}
        self.diagnostics: dict[str, list[Json]] = {}
        self._statuses: dict[str, Json] = {}
        self._responses: dict[int, Json] = {}
        self._inbox: queue.SimpleQueue[Json] = queue.SimpleQueue()
        self._last_id = 0
        threading.Thread(target=self._read, daemon=True).start()
        capabilities = {"general": {"positionEncodings": ["utf-8"]}, "experimental": {"statusNotification": True}}
        self.request("initialize", {"rootUri": folder.as_uri(), "capabilities": capabilities})
        self._send({"method": "initialized", "params": {}})

    def __enter__(self) -> "Editor":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def _read(self) -> None:
        assert self.process.stdout
        # A server that is killed may stop in mid-message.
        with contextlib.suppress(ValueError, IndexError):
            while header := self.process.stdout.readline():
                self.process.stdout.readline()
                self._inbox.put(json.loads(self.process.stdout.read(int(header.split(b":")[1]))))
        self._inbox.put(None)

    def _send(self, message: Json) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def wait(self, holds: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not holds():
            message = self._inbox.get(timeout=max(0.0, deadline - time.monotonic()))
            if message is None:
                raise RuntimeError("the server exited")
            method, params = message.get("method"), message.get("params")
            if method is None:
                # Only the last is awaited. Kept answers would count in the peak memory of each later child.
                if message["id"] == self._last_id:
                    self._responses = {message["id"]: message}
            elif method == "textDocument/publishDiagnostics":
                self.diagnostics[params["uri"]] = params["diagnostics"]
            elif method == "tdls/statusChanged":
                self._statuses[params["uri"]] = params

    def ask(self, method: str, params: Json) -> None:
        """Sends a request, and does not wait for its answer."""
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})

    def request(self, method: str, params: Json) -> Json:
        self.ask(method, params)
        self.wait(lambda: self._last_id in self._responses)
        response = self._responses.pop(self._last_id)
        if "error" in response:
            raise RuntimeError(f"{method}: {response['error']}")
        return response["result"]

    def open(self, path: Path) -> None:
        self.texts[path], self.versions[path] = path.read_text(encoding="utf-8"), 1
        item = {"uri": path.as_uri(), "languageId": "tablegen", "version": 1, "text": self.texts[path]}
        self._send({"method": "textDocument/didOpen", "params": {"textDocument": item}})

    def close(self, path: Path) -> None:
        del self.texts[path]
        self._statuses.pop(path.as_uri(), None)
        self._send({"method": "textDocument/didClose", "params": {"textDocument": {"uri": path.as_uri()}}})

    def position(self, path: Path, offset: int) -> Json:
        text = self.texts[path]
        line = text[text.rfind("\n", 0, offset) + 1 : offset]
        return {"line": text.count("\n", 0, offset), "character": len(line.encode())}

    def at(self, path: Path, offset: int) -> Json:
        return {"textDocument": {"uri": path.as_uri()}, "position": self.position(path, offset)}

    def prepare_edit(self, path: Path, start: int, end: int, new: str) -> Callable[[], None]:
        """Changes the client's text, which takes milliseconds in a large file. The result tells the server."""
        change = {"range": {"start": self.position(path, start), "end": self.position(path, end)}, "text": new}
        self.texts[path] = self.texts[path][:start] + new + self.texts[path][end:]
        self.versions[path] += 1
        document = {"uri": path.as_uri(), "version": self.versions[path]}
        params = {"textDocument": document, "contentChanges": [change]}
        return lambda: self._send({"method": "textDocument/didChange", "params": params})

    def edit(self, path: Path, start: int, end: int, new: str) -> None:
        self.prepare_edit(path, start, end, new)()

    def reach(self, path: Path, *states: str) -> None:
        """Waits until the server is in one of these states for the file's current text."""

        def is_reached() -> bool:
            status = self._statuses.get(path.as_uri(), {})
            return status.get("version") == self.versions[path] and status["state"] in states

        self.wait(is_reached)

    def has_diagnostic(self, path: Path, line: int) -> bool:
        return any(it["range"]["start"]["line"] == line for it in self.diagnostics.get(path.as_uri(), []))

    def memory_mib(self, key: str = "VmRSS") -> float:
        found = re.search(rf"{key}:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())
        assert found
        return int(found[1]) / 1024
