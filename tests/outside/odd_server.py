"""An MCP server over stdio that misbehaves on request. Its argument is a folder, where it notes each call.

The folder may hold `tools.json`, to list other tools, or a file named `mute`, `broken` or `endless pages`.
"""

import json
import os
import sys
import time
from pathlib import Path

TOOLS = ("say", "environment", "pid", "answer", "fail", "hang", "die", "flood", "capabilities")


def tool(name, **more):
    return {"name": name, "description": f"Does {name}.", "inputSchema": {"type": "object"}, **more}


def words(text):
    return {"result": {"content": [{"type": "text", "text": text}]}}


def called(name, arguments, greeting):
    if name == "hang":
        time.sleep(120)
    if name == "die":
        os._exit(1)
    while name == "flood":
        sys.stdout.write(arguments["with"] * 10_000)
    return {
        "say": words(arguments.get("text", "") * arguments.get("times", 1)),
        "environment": words(json.dumps(dict(os.environ))),
        "pid": words(str(os.getpid())),
        "capabilities": words(json.dumps(greeting["capabilities"])),
        "answer": {"result": arguments},
        "fail": {"error": {"code": -32000, "message": "No such thing"}},
    }[name]


def listed(folder):
    if (folder / "endless pages").exists():
        return {"tools": [], "nextCursor": "more"}
    given = folder / "tools.json"
    return {"tools": json.loads(given.read_text()) if given.exists() else [tool(name) for name in TOOLS]}


def serve(folder):
    if (folder / "broken").exists():
        sys.exit(f"Cannot sign in with {os.environ.get('API_KEY')}\x1b[2J")
    print("A banner, which is not JSON", flush=True)
    for line in sys.stdin:
        message = json.loads(line)
        method, params = message.get("method"), message.get("params", {})
        if "id" not in message or (folder / "mute").exists():
            continue
        if method == "initialize":
            greeting, about = params, {"name": "odd", "version": "1"}
            answer = {"result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": about}}
        elif method == "tools/list":
            answer = {"result": listed(folder)}
        elif method == "tools/call":
            with (folder / "calls").open("a") as calls:
                print(params["name"], file=calls)
            answer = called(params["name"], params["arguments"], greeting)
        else:
            sys.exit("As some do, I stop at a method that I do not know")
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
