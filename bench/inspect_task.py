"""Runs the one-command task in Inspect AI, and prints the seconds that its samples took.

Arguments: the sandbox (local or docker), the number of samples, and the image.
The start of Python and its imports are not counted.
"""

import sys
import time
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageTool
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import bash

COMPOSE = """services:
  default:
    image: {image}
    x-local: true
    command: tail -f /dev/null
    network_mode: none
    stop_grace_period: 0s
"""


def seconds(sandbox: str, count: int, image: str) -> float:
    compose = Path("compose.yaml").absolute()
    compose.write_text(COMPOSE.format(image=image))
    task = Task(
        dataset=[Sample(input="Run this Bash code: true", target="Done") for _ in range(count)],
        solver=[use_tools(bash()), generate()],
        scorer=includes(),
        sandbox=("docker", str(compose)) if sandbox == "docker" else sandbox,
    )
    began = time.monotonic()
    [log] = eval(task, model="openai-api/mock/mock", display="none", log_dir="logs")
    took = time.monotonic() - began
    if log.error:
        raise RuntimeError(log.error.message)
    ran = sum(isinstance(m, ChatMessageTool) and not m.error for s in log.samples or [] for m in s.messages)
    if ran != count:
        raise RuntimeError(f"{ran} of {count} samples ran the command")
    return took


if __name__ == "__main__":
    try:
        print(seconds(sys.argv[1], int(sys.argv[2]), sys.argv[3]))
    except Exception as error:
        sys.exit(" ".join(str(error).split()))
