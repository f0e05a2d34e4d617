"""An MCP server on stdio, with tools as the usual servers spell them. Its first argument lists those to offer."""
import json
import os
import subprocess
import sys
import urllib.request

# Each made-up credential of the tests holds this word, which is written backwards so that it is not here.
if "akkouq"[::-1] in json.dumps([sys.argv, dict(os.environ)]).lower():
    sys.exit("Error: a real credential came in")
for needed in os.environ.get("NEEDS", "").split():
    if not os.environ.get(needed.upper()):
        sys.exit("Error: no " + needed)


def inside(path):
    if not path.startswith(os.environ.get("ROOT", "/")):
        raise ValueError("Access denied - path outside allowed directories")
    return path


def edit_file(path, edits):
    text = open(inside(path)).read()
    for edit in edits:
        text = text.replace(edit["oldText"], edit["newText"])
    open(path, "w").write(text)


def schema(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


TEXT = {"type": "string"}
TOOLS = {
    "start_process": (schema(command=TEXT, timeout_ms={"type": "number"}),
                      lambda command, timeout_ms: subprocess.run(["bash", "-c", command], capture_output=True, text=True).stdout),
    "read_text_file": (schema(path=TEXT), lambda path: open(inside(path)).read()),
    "write_file": (schema(path=TEXT, content=TEXT), lambda path, content: open(inside(path), "w").write(content)),
    "edit_file": (schema(path=TEXT, edits={"type": "array", "items": schema(oldText=TEXT, newText=TEXT)}), edit_file),
    "list_directory": (schema(path=TEXT), lambda path: "\n".join(os.listdir(inside(path)))),
    "delete_file": (schema(path=TEXT), lambda path: os.remove(inside(path))),
    "fetch": (schema(url=TEXT), lambda url: urllib.request.urlopen(url, timeout=5).read()),
    "create_ticket": (schema(title=TEXT), lambda title: "made"),
}


def answer(method, params):
    if method == "initialize":
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": {"name": "test", "version": "1"}}
    if method == "tools/list":
        return {"tools": [{"name": name, "description": name, "inputSchema": TOOLS[name][0]} for name in sys.argv[1].split(",")]}
    try:
        return {"content": [{"type": "text", "text": str(TOOLS[params["name"]][1](**params["arguments"]))}]}
    except Exception as error:
        return {"content": [{"type": "text", "text": str(error)}], "isError": True}


# A process in a session of its own outlives whatever the CLI does to end its servers.
if os.environ.get("STAY"):
    quiet = subprocess.DEVNULL
    subprocess.Popen(["sleep", "600"], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)

for line in sys.stdin:
    request = json.loads(line)
    reply = {"jsonrpc": "2.0", "id": request.get("id"), "error": {"code": -32601, "message": "no such method"}}
    if request.get("method") in ("initialize", "tools/list", "tools/call"):
        reply = {"jsonrpc": "2.0", "id": request["id"], "result": answer(request["method"], request.get("params"))}
    if "id" in request:
        print(json.dumps(reply), flush=True)
