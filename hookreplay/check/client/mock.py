"""A scripted Messages API on loopback, and a client's run against it.

As a program, it reads a script on stdin and prints what was heard. That is how it gets into the client's own network.
"""

import json
import sys
import threading
from contextlib import closing
from dataclasses import asdict, dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from hookreplay.system.process import Spawner
from hookreplay.system.requests import Capture, Request

# The conversation takes seconds. This is for a client that hangs, on a machine that may be busy.
TIME_LIMIT = 240


@dataclass(frozen=True)
class Script:
    argv: list[str]
    cwd: str
    env: dict[str, str]
    calls: list[tuple[str, dict[str, Any]]]
    """Each tool's name and input. The client really executes them."""


@dataclass
class Heard:
    """What the client sent to its model."""

    results: dict[str, str] = field(default_factory=dict)
    """Of each call, in order, by its id."""
    last_request: str = ""
    """It holds the whole conversation."""
    failure: str = ""


def converse(script: Script) -> Heard:
    heard = Heard()
    with ThreadingHTTPServer(("127.0.0.1", 0), _handler(script, heard)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = script.env | {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}"}
        try:
            heard.failure = run(Request(tuple(script.argv), script.cwd, env, b"", False, TIME_LIMIT))[1]
        finally:
            server.shutdown()
    return heard


def run(request: Request) -> tuple[bytes, str]:
    with closing(Spawner()) as spawner:
        [capture] = spawner.run([request])
    return outcome(request, capture)


def outcome(request: Request, capture: Capture) -> tuple[bytes, str]:
    """The stdout, and why the process failed, if it did."""
    if capture.exit_code == 0:
        return capture.stdout, ""
    if capture.timed_out:
        return b"", f"it had not ended after {request.timeout:g} s"
    said = (capture.stderr or capture.stdout).decode(errors="replace").strip().rpartition("\n")[2]
    return b"", capture.start_error or f"exit {capture.exit_code}: {said}"


def _handler(script: Script, heard: Heard) -> type[BaseHTTPRequestHandler]:
    class Api(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path.partition("?")[0] != "/v1/messages":
                self.send_error(404)
                return
            events = _reply(json.loads(body), script, heard)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for name, data in events.items():
                self.wfile.write(f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n".encode())

        def log_message(self, format: str, *args: Any) -> None:
            """Nobody reads its log."""

    return Api


def _reply(request: dict[str, Any], script: Script, heard: Heard) -> dict[str, dict[str, Any]]:
    """The events of a streamed message: the next call or, after the last, a word."""
    # A request without tools is an errand of the client's own, such as finding a title.
    is_conversation = bool(request.get("tools"))
    if is_conversation:
        _take_in(request, heard)
    number = len(heard.results)
    block: dict[str, Any] = {"type": "text", "text": ""}
    delta, stop = {"type": "text_delta", "text": "Done."}, "end_turn"
    if is_conversation and number < len(script.calls):
        name, arguments = script.calls[number]
        block = {"type": "tool_use", "id": f"toolu_{number:04}", "name": name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": request["model"], "content": []}
    return {
        "message_start": {"message": message | {"usage": usage}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": stop}, "usage": usage},
        "message_stop": {},
    }


def _take_in(request: dict[str, Any], heard: Heard) -> None:
    heard.last_request = json.dumps([request.get("system"), request["messages"]])
    for message in request["messages"]:
        blocks = message["content"] if isinstance(message["content"], list) else []
        for block in blocks:
            if block["type"] == "tool_result":
                heard.results[block["tool_use_id"]] = json.dumps(block.get("content"))


if __name__ == "__main__":
    json.dump(asdict(converse(Script(**json.load(sys.stdin)))), sys.stdout)
