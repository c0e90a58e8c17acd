"""Whom the node runs as. OpenSearch refuses to run as root."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

NOBODY = 65534


@dataclass(frozen=True)
class Account:
    """An unprivileged user that stands in for root."""

    uid: int
    gid: int

    def give(self, folder: Path) -> None:
        """Hand over one of the node's folders, with all it holds."""
        if sys.platform != "win32":
            for _, folders, files, parent in os.fwalk(folder, topdown=False):
                for name in (*folders, *files):
                    os.chown(name, self.uid, self.gid, dir_fd=parent, follow_symlinks=False)
                os.fchown(parent, self.uid, self.gid)

    def wrap(self, command: list[str], folders: list[Path]) -> list[str]:
        """Return a command that runs `command` as this user, with `folders` in its reach."""
        script = Path(__file__).with_name("demote.py")
        identity = [str(self.uid), str(self.gid)]
        return [sys.executable, "-I", "-S", str(script), *identity, *map(str, folders), "--", *command]


def stand_in(home: Path) -> Account | None:
    """Return None for an ordinary user. For root, return the home's owner, or else `nobody`."""
    if sys.platform == "win32" or os.geteuid() != 0:
        return None
    owner = home.stat()
    return Account(owner.st_uid, owner.st_gid or NOBODY) if owner.st_uid else Account(NOBODY, NOBODY)
