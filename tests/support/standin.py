"""A stand-in for a model endpoint, on loopback. It is no model: a test scripts its replies."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPORTED_MODEL = "stand-in-2026"


@dataclass
class Refusal:
    status: int
    message: str = "refused"
    headers: dict = field(default_factory=dict)


@dataclass
class Reply:
    text: str = ""
    finish_reason: str = "stop"
    tool_calls: list = field(default_factory=list)
    """Pairs of a tool's name and its arguments."""


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return "\n".join(str(message.get("content")) for message in self.body["messages"])

    @property
    def tool_results(self):
        return [message["content"] for message in self.body["messages"] if message["role"] == "tool"]


def answer(decision, confidence=0.9, **more):
    return json.dumps({"decision": decision, "confidence": confidence, "rationale": "stand-in", **more})


def as_marked(request):
    """Answers what the ticket's `say:WORD` marker tells it to."""
    marks = re.findall(r"say:(\w+)", request.text)
    return answer(marks[-1] if marks else "approve")


class StandIn(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, script=as_marked, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests = script, []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        if tls:
            self.socket, self.url = tls.wrap_socket(self.socket, server_side=True), self.url.replace("http", "https")
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that timed out has hung up."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        reply = self.server.script(request)
        if isinstance(reply, Refusal):
            self._send(reply.status, {"error": {"message": reply.message}}, reply.headers)
        elif isinstance(reply, dict):
            self._send(200, reply, {})
        else:
            self._send(200, _completion(self.path, reply if isinstance(reply, Reply) else Reply(reply)), {})

    def _send(self, status, payload, headers):
        data = json.dumps(payload).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _completion(path, reply):
    """Every call reports 100 tokens in and 10 out."""
    message = {"role": "assistant", "content": reply.text}
    if path.endswith("/messages"):
        content, usage = [{"type": "text", "text": reply.text}], {"input_tokens": 100, "output_tokens": 10}
        return {"id": "1", "type": "message", "role": "assistant", "model": REPORTED_MODEL, "content": content,
                "stop_reason": "end_turn", "usage": usage}  # fmt: skip
    if path.endswith("/api/chat"):
        return {"model": REPORTED_MODEL, "message": message, "done": True, "done_reason": "stop",
                "prompt_eval_count": 100, "eval_count": 10}  # fmt: skip
    if reply.tool_calls:
        message["tool_calls"] = [
            {"id": f"call{i}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for i, (name, arguments) in enumerate(reply.tool_calls)
        ]
    choice = {
        "index": 0,
        "message": message,
        "finish_reason": "tool_calls" if reply.tool_calls else reply.finish_reason,
    }
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return {"id": "1", "object": "chat.completion", "created": 0, "model": REPORTED_MODEL, "choices": [choice],
            "usage": usage}  # fmt: skip
