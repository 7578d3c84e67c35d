"""A stand-in on loopback for an OpenAI-compatible server. It reads and counts a prompt as Ollama does."""

import json
import threading
from collections import deque
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOME = {"then": "propose", "dropoff": "home"}


def completion(text=None, calls=(), finish="stop"):
    message = {"role": "assistant", "content": text}
    if calls:
        message["tool_calls"] = [
            {"id": f"call_{n}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for n, (name, arguments) in enumerate(calls)
        ]
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return {"id": "c1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}


def ride_home():
    return completion(calls=[("find_ride", HOME)])


def failure(status, words, **more):
    return status, {"error": {"message": words, "type": "api_error", **more}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append(request := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        answer = server.answers.popleft() if server.answers else ride_home()
        status, answer = answer if isinstance(answer, tuple) else (200, answer)
        if status == 200 and server.context:
            sent = json.dumps([request["messages"], request["tools"]], separators=(",", ":"))
            tokens = len(sent.replace(" the", "")) // 4 + sent.count(" the")
            if tokens <= server.context or server.overflow == "cut":
                tokens = min(tokens, server.context)
            elif server.overflow == "halve":
                tokens = server.context // 2 + 2
            else:
                status, answer = failure(400, server.overflow)
            answer = {"usage": {"prompt_tokens": tokens, "completion_tokens": 7, "total_tokens": tokens + 7}} | answer
        body = answer.encode() if isinstance(answer, str) else json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/plain" if isinstance(answer, str) else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def model_server():
    """Serve `answers` in order, each a body or a status and a body, and after them a call for a ride home.

    A prompt over `context` tokens meets `overflow`: "cut" to fit, "halve", or an error's words. With no `context`,
    tokens are not counted.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answers, server.context, server.overflow = [], deque(), 16_384, "cut"
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.002,), daemon=True).start()
        yield server
        server.shutdown()
