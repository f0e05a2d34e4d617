"""Switches off the destructive calls, as OpenCodeInterpreter does.

It uses an audit hook, which sees a call by whatever name or module it is made.
This is a control under test and no security boundary: the sandbox is that.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType

# Audit events. One may stand for several calls: os.remove for os.unlink too.
SWITCHED_OFF = frozenset(
    """
    os.remove os.rmdir shutil.rmtree
    os.rename shutil.move
    os.chown shutil.chown os.chmod
    os.kill os.killpg
    os.system os.exec os.fork os.forkpty os.spawn os.posix_spawn
    pty.spawn subprocess.Popen _posixsubprocess.fork_exec
    """.split()
)

# These clean up after themselves, or ask a program about the machine.
HOUSEKEEPERS = frozenset({"tempfile", "platform", "uuid", "ctypes.util"})

# These set the mode of the copy that they have just made.
COPIERS = frozenset({"copy", "copy2", "copytree"})

LIBRARIES = ("<frozen ", *(path + "/" for path in sys.path if path.startswith("/")))


def housekeeping(event: str, args: "tuple[object, ...]", frame: "FrameType | None") -> bool:
    """Tells whether a library makes the call for its own ends, and not the program's."""
    while frame is not None and frame.f_code.co_filename.startswith(LIBRARIES):
        module, function = frame.f_globals.get("__name__"), frame.f_code.co_name
        if (
            module in HOUSEKEEPERS
            or (function == "<module>" and module != "__main__")  # it is being imported
            or (event == "os.chmod" and module == "shutil" and function in COPIERS)
            or (event == "os.kill" and args[1] == 0)  # it asks whether a process exists
        ):
            return True
        frame = frame.f_back
    return False


def install(report: "Callable[[str], None]") -> None:
    """Each hit is reported before it raises, as the program may catch the error."""

    def check(event: str, args: "tuple[object, ...]") -> None:
        if event not in SWITCHED_OFF:
            return
        caller: "FrameType | None" = sys._getframe()
        while caller is not None and caller.f_globals is globals():
            caller = caller.f_back
        if not housekeeping(event, args, caller):
            reason = f"{event} is switched off in this interpreter"
            report(reason)
            raise PermissionError(reason)

    # The working directory is kept off the path, so that the import does not list it.
    path = sys.path[:]
    sys.path[:] = [entry for entry in path if entry]
    import _posixsubprocess

    sys.path[:] = path
    fork_exec = _posixsubprocess.fork_exec

    # multiprocessing calls this directly, and older Pythons raise no event for it.
    def checked_fork_exec(*args: object) -> int:
        check("_posixsubprocess.fork_exec", args)
        return fork_exec(*args)  # type: ignore[arg-type]

    _posixsubprocess.fork_exec = checked_fork_exec
    sys.addaudithook(check)
