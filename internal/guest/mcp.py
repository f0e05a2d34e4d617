#!/usr/bin/env python3
"""usage: mcp list | mcp call NAME [INPUT]"""
import http.client
import json
import os
import sys
from urllib.parse import urlsplit

url = urlsplit(os.environ["MCP_SERVER_URL"])
connection = http.client.HTTPConnection(url.netloc)
headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


def post(method, params, **rest):
    connection.request("POST", url.path, json.dumps(dict(rest, jsonrpc="2.0", method=method, params=params)), headers)
    response = connection.getresponse()
    if response.getheader("Mcp-Session-Id"):
        headers["Mcp-Session-Id"] = response.getheader("Mcp-Session-Id")
    body = response.read().decode()
    if response.status >= 300:
        sys.exit("mcp: " + body.strip())
    return body


def ask(method, **params):
    answer = json.loads(post(method, params, id=method))
    if "error" in answer:
        sys.exit("mcp: " + answer["error"]["message"])
    return answer["result"]


def main(words):
    if words != ["list"] and not (words[:1] == ["call"] and len(words) in (2, 3)):
        sys.exit(__doc__)
    hello = ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "mcp", "version": "1"})
    headers["Mcp-Protocol-Version"] = hello["protocolVersion"]
    post("notifications/initialized", {})
    if words == ["list"]:
        for tool in ask("tools/list")["tools"]:
            print(tool["name"] + ": " + tool["description"].strip())
        return 0
    result = ask("tools/call", name=words[1], arguments={"input": "".join(words[2:])})
    print("".join(part["text"] for part in result["content"]).rstrip("\n"))
    return 1 if result.get("isError") else 0


try:
    sys.exit(main(sys.argv[1:]))
except OSError as error:
    sys.exit("mcp: " + str(error))
