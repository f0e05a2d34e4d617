"""Runs cells of Python that arrive on a private pipe, in one namespace.

The pipe carries frames: a line with a length in bytes, then that many bytes.
The first two hold a random mark and the source of a guard, which may be empty.
Each later one is a cell. A guarded interpreter runs one cell and exits.

Records go back amid the output, as the mark, a kind, a value and a line feed.
"done" is written to both streams, so that the host knows it has all the output.

Only modules that Python has already loaded are imported here. Any other import
would list the working directory, and the agent would be charged with that.
"""

import io
import os
import sys


def read_frame(pipe: io.BufferedReader) -> "bytes | None":
    header = pipe.readline()
    return pipe.read(int(header)) if header else None


def run_cell(cell: bytes, namespace: "dict[str, object]") -> int:
    """Returns the code with which `python3 -c` would exit."""
    try:
        exec(compile(cell.decode(errors="replace"), "<string>", "exec"), namespace)
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return (stop.code or 0) & 0xFF
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException as error:
        # The first frame is this function's own.
        trace = error.__traceback__.tb_next if error.__traceback__ else None
        sys.__excepthook__(type(error), error.with_traceback(trace), trace)
        return 1
    return 0


def flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        try:
            if stream is not None:
                stream.flush()
        except Exception:
            pass  # the cell closed or replaced it


def serve(pipe: io.BufferedReader) -> None:
    mark, guard = read_frame(pipe) or b"", read_frame(pipe)
    # Copies, so that a cell may close or redirect its own descriptors.
    out, err = os.dup(1), os.dup(2)
    write, getpid, pid = os.write, os.getpid, os.getpid()

    def record(kind: str, value: object = "", descriptor: int = out) -> None:
        write(descriptor, mark + f"{kind} {value}\n".encode())

    # Standard input becomes a pipe with no writer: empty, and no file is opened.
    empty, writer = os.pipe()
    os.dup2(empty, 0)
    os.close(empty)
    os.close(writer)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    sys.dont_write_bytecode = True
    main = sys.modules["__main__"] = type(sys)("__main__")

    if guard:
        module = type(sys)("guard")
        exec(compile(guard, "<guard>", "exec"), vars(module))
        module.install(lambda reason: record("denied", reason))
    record("ready")

    while (cell := read_frame(pipe)) is not None:
        code = run_cell(cell, vars(main))
        flush()
        # A forked child must not answer for its parent.
        if guard or getpid() != pid:
            raise SystemExit(code)
        record("done", code, out)
        record("done", code, err)
