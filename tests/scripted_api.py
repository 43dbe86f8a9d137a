"""Runs a client against a scripted Messages API on loopback, and prints the tool results that it sent back."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CALLS = json.loads(sys.argv[1])
results = {}


def next_block(request):
    for message in request["messages"]:
        for block in message["content"] if isinstance(message["content"], list) else ():
            if block["type"] == "tool_result":
                results[block["tool_use_id"]] = json.dumps(block["content"])
    if not request.get("tools") or len(results) >= len(CALLS):
        return {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}, "end_turn"
    name, arguments = CALLS[len(results)]
    block = {"type": "tool_use", "id": f"toolu_{len(results):04}", "name": name, "input": {}}
    return block, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use"


class Api(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        block, delta, stop = next_block(request)
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{len(results)}", "role": "assistant", "model": request["model"], "content": []}
        events = {
            "message_start": {"message": message | {"type": "message", "usage": usage}},
            "content_block_start": {"index": 0, "content_block": block},
            "content_block_delta": {"index": 0, "delta": delta},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": stop}, "usage": usage},
            "message_stop": {},
        }
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for name, data in events.items():
            self.wfile.write(f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n".encode())


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Api)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    env = os.environ | {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}"}
    subprocess.run(sys.argv[2:], env=env, stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=120, check=True)
    print(json.dumps(list(results.values())))
