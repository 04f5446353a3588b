"""A small client that opens a file in a language server and types in it."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

Message = dict[str, Any]

# Typed a character at a time, so the file passes through states that do not parse.
TYPED = "description: Applies the plan to <+pipeline.variables.region> after review"


class Editor:
    def __init__(self, server: list[str | Path], root: Path, settings: Message) -> None:
        self.settings = settings
        self.requests = 0
        self.version = 1
        self.started = time.perf_counter()
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(server, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        folders = [{"uri": root.as_uri(), "name": root.name}]
        capabilities = {"workspace": {"configuration": True}}
        self.request(
            "initialize",
            {"rootUri": root.as_uri(), "workspaceFolders": folders, "capabilities": capabilities},
        )
        self.send({"method": "initialized", "params": {}})

    def open(self, path: Path) -> float:
        """The seconds from the server's start to the file's first list that has a finding."""
        self.uri, self.text = path.as_uri(), path.read_text()
        document = {"uri": self.uri, "languageId": "yaml", "version": 1, "text": self.text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        while not self.diagnostics():
            pass
        return self.uptime()

    def uptime(self) -> float:
        return time.perf_counter() - self.started

    def type_lines(self, count: int, every: int = 1) -> list[float]:
        """Describes `count` stages. The seconds from each keystroke to its diagnostics."""
        lines = self.text.splitlines()
        stages = [number for number, line in enumerate(lines) if line.endswith("type: IACM")]
        chosen = [stages[(2 * turn + 1) * len(stages) // (2 * count)] for turn in range(count)]
        seconds = []
        for line in chosen:
            margin = lines[line].index("type")
            self.replace((line, 0), (line, 0), " " * margin + "\n")
            for at in range(0, len(TYPED), every):
                cursor = (line, margin + at)
                seconds.append(self.replace(cursor, cursor, TYPED[at : at + every]))
            self.replace((line, 0), (line + 1, 0), "")
        return seconds

    def replace(self, start: tuple[int, int], end: tuple[int, int], text: str) -> float:
        self.version += 1
        ends = {"start": start, "end": end}
        span = {name: {"line": at[0], "character": at[1]} for name, at in ends.items()}
        params = {
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"range": span, "text": text}],
        }
        began = time.perf_counter()
        self.send({"method": "textDocument/didChange", "params": params})
        if not self.diagnostics():
            raise SystemExit("the server lost the planted mistake, so it is not validating")
        return time.perf_counter() - began

    def diagnostics(self) -> list[Message]:
        def is_current(message: Message) -> bool:
            params = message.get("params") or {}
            return (
                message.get("method") == "textDocument/publishDiagnostics"
                and params["uri"] == self.uri
                and params.get("version", self.version) == self.version
            )

        return list(self.wait_for(is_current)["params"]["diagnostics"])

    def peak_mebibytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    def request(self, method: str, params: Message | None = None) -> None:
        self.requests += 1
        self.send({"id": self.requests, "method": method} | ({"params": params} if params else {}))
        self.wait_for(lambda reply: "method" not in reply and reply["id"] == self.requests)

    def wait_for(self, wanted: Callable[[Message], bool]) -> Message:
        while not wanted(message := self.receive()):
            if message.get("method") == "workspace/configuration":
                sections = [item.get("section") for item in message["params"]["items"]]
                answer = [self.settings.get(section, {}) for section in sections]
                self.send({"id": message["id"], "result": answer})
            elif "method" in message and "id" in message:
                self.send({"id": message["id"], "result": None})
        return message

    def send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def receive(self) -> Message:
        length = 0
        while header := self.output.readline().strip():
            if header.lower().startswith(b"content-length:"):
                length = int(header.split(b":")[1])
        if length == 0:
            raise SystemExit("the server stopped")
        return dict(json.loads(self.output.read(length)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
