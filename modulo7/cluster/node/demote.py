"""A script that root runs to become another user's program: `demote.py UID GID FOLDER... -- COMMAND...`.

The folders may lie under one that is closed to that user, such as /root. No permission is changed.
On Linux the program gets a private view of the file system, in which the closed folder holds only the
way to ours. A container that forbids mounts leaves one other way: keeping a single file capability.
"""

import ctypes
import os
import sys
from pathlib import Path

CLONE_NEWNS = 0x20000
MS_BIND, MS_REC, MS_SLAVE = 0x1000, 0x4000, 0x80000
PR_SET_SECUREBITS, PR_SET_NO_NEW_PRIVS, PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE = 28, 38, 47, 2
SECBIT_NO_SETUID_FIXUP = 4
CAP_DAC_OVERRIDE = 1
CAPABILITY_VERSION = 0x20080522


def main(arguments: list[str]) -> None:
    """Replace this process with the command."""
    split = arguments.index("--")
    uid, gid, command = int(arguments[0]), int(arguments[1]), arguments[split + 1 :]
    os.setgroups([])
    os.setgid(gid)
    barriers = {folder: above for folder in map(Path, arguments[2:split]) if (above := _barrier(folder, uid))}
    if not barriers:
        os.setuid(uid)
    elif sys.platform != "linux":
        raise PermissionError(f"user {uid} cannot enter {min(barriers.values())}; run this without root")
    elif _enter_private_view():
        _open_ways(barriers)
        os.setuid(uid)
    else:
        _become_keeping_file_access(uid)
    os.umask(0o077)
    os.execv(command[0], command)


def _barrier(folder: Path, uid: int) -> Path | None:
    """Return the outermost folder above `folder` that the user cannot enter."""
    os.seteuid(uid)
    try:
        # Looking up "." inside a folder takes the right to enter it.
        return next(
            (
                above
                for above in reversed(folder.parents)
                if not os.access(f"{above}/.", os.F_OK, effective_ids=True)
            ),
            None,
        )
    finally:
        os.seteuid(0)


def _enter_private_view() -> bool:
    try:
        _call("unshare", CLONE_NEWNS)
        _call("mount", None, b"/", None, MS_REC | MS_SLAVE, None)
    except OSError:
        return False
    return True


def _open_ways(barriers: dict[Path, Path]) -> None:
    """Cover each barrier with an empty folder, and put our folders back at their own paths."""
    start = Path.cwd()
    handles = {folder: os.open(folder, os.O_RDONLY) for folder in barriers}
    os.umask(0o022)
    for barrier in set(barriers.values()):
        _call("mount", b"tmpfs", bytes(barrier), b"tmpfs", 0, b"mode=755,size=1m")
    for folder, handle in handles.items():
        folder.mkdir(parents=True, exist_ok=True)
        _call("mount", b"/proc/self/fd/%d" % handle, bytes(folder), None, MS_BIND | MS_REC, None)
    os.chdir(start)


def _become_keeping_file_access(uid: int) -> None:
    _call("prctl", PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP, 0, 0, 0)
    os.setuid(uid)
    only = 1 << CAP_DAC_OVERRIDE
    _call("capset", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)(only, only, only))
    _call("prctl", PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_OVERRIDE, 0, 0)
    _call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)


def _call(function: str, *arguments: object) -> None:
    words = [ctypes.c_ulong(value) if isinstance(value, int) else value for value in arguments]
    if ctypes.CDLL(None, use_errno=True)[function](*words) != 0:
        raise OSError(f"{function}: {os.strerror(ctypes.get_errno())}")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except OSError as error:
        sys.exit(f"ERROR: cannot run it as an unprivileged user: {error}")
