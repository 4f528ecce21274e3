"""A host's files and programs, below a root that tests can point at a copied tree."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

from .._common.errors import BenchError
from .._common.strings import last_lines, natural_order

PROGRAM_FOLDERS = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")


class System:
    def __init__(self, root: str | Path = "/") -> None:
        self.root = Path(root)

    def path(self, name: str) -> Path:
        return self.root / name.lstrip("/")

    def exists(self, name: str) -> bool:
        return self.path(name).exists()

    def read(self, name: str) -> str:
        """The file's text; empty if it cannot be read, which is how sysfs says "does not apply"."""
        try:
            return self.path(name).read_text(errors="replace").strip(" \t\r\n\0")
        except OSError:
            return ""

    def read_int(self, name: str) -> int | None:
        text = self.read(name)
        return int(text) if re.fullmatch(r"-?\d+", text) else None

    def read_size(self, name: str) -> int:
        return self.path(name).stat().st_size if self.exists(name) else 0

    def write(self, name: str, value: str) -> None:
        """Set an attribute in /sys or /proc. Never creates a file."""
        descriptor = os.open(self.path(name), os.O_WRONLY | os.O_TRUNC)
        try:
            os.write(descriptor, f"{value}\n".encode())
        finally:
            os.close(descriptor)

    def glob(self, pattern: str) -> list[str]:
        found = (f"/{path.relative_to(self.root)}" for path in self.root.glob(pattern.lstrip("/")))
        return sorted(found, key=natural_order)

    def resolve(self, name: str) -> str:
        return "/" + os.path.relpath(self.path(name).resolve(), self.root.resolve())

    def which(self, program: str) -> str | None:
        folders = [*os.get_exec_path(), *PROGRAM_FOLDERS]
        if "/" in program:
            return shutil.which(str(self.path(program)))
        return shutil.which(program, path=os.pathsep.join(str(self.path(folder)) for folder in folders))

    def run(self, program: str, *arguments: str, timeout_s: float = 1800) -> str:
        """Standard output. Any failure is an error that quotes the program."""
        command = " ".join([program, *arguments])
        executable = self.which(program)
        if not executable:
            raise BenchError(f"{program} is not installed")
        environment = {**os.environ, "LC_ALL": "C", "PATH": os.pathsep.join([*os.get_exec_path(), *PROGRAM_FOLDERS])}
        try:
            done = subprocess.run(
                [executable, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                env=environment,
                timeout=timeout_s,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise BenchError(f"`{command}` did not finish in {timeout_s:g} s") from error
        if done.returncode:
            raise BenchError(f"`{command}` exited with {done.returncode}: {last_lines(done.stderr or done.stdout)}")
        return done.stdout

    @property
    def boot_id(self) -> str:
        return self.read("/proc/sys/kernel/random/boot_id")

    @property
    def kernel(self) -> str:
        return self.read("/proc/sys/kernel/osrelease")

    @property
    def has_systemd(self) -> bool:
        return self.exists("/run/systemd/system")
