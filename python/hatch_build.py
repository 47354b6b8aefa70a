"""Builds the standalone executable into the wheel. PROOFMARK_TARGET names another platform than this one."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The oldest systems are those that Bun runs on.
WHEEL_PLATFORMS = {
    "linux-x64": "manylinux_2_17_x86_64",
    "linux-arm64": "manylinux_2_17_aarch64",
    "linux-x64-musl": "musllinux_1_2_x86_64",
    "linux-arm64-musl": "musllinux_1_2_aarch64",
    "darwin-x64": "macosx_13_0_x86_64",
    "darwin-arm64": "macosx_13_0_arm64",
    "windows-x64": "win_amd64",
}


def this_platform() -> str:
    machine = platform.machine().lower()
    processor = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}.get(machine, machine)
    libc = "-musl" if "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or "") else ""
    return f"{platform.system().lower()}-{processor}{libc}"


class ExecutableHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise ValueError("Proofmark cannot be installed as editable, since it carries an executable. Leave out -e.")
        target = os.environ.get("PROOFMARK_TARGET") or this_platform()
        if target not in WHEEL_PLATFORMS:
            raise ValueError(f"There is no executable for {target}. The platforms are {', '.join(WHEEL_PLATFORMS)}.")
        repository = Path(self.root).parent
        self.folder = tempfile.TemporaryDirectory()
        executable = Path(self.folder.name, "proofmark.exe" if target.startswith("windows") else "proofmark")
        is_set_up = shutil.which("bun") and (repository / "node_modules").exists()
        bun = ["bun"] if is_set_up else ["sh", "scripts/bun.sh"]
        other = [] if target == this_platform() else ["--target", target]
        subprocess.run([*bun, "scripts/build.ts", str(executable), *other], cwd=repository, check=True)

        build_data.update(pure_python=False, tag=f"py3-none-{WHEEL_PLATFORMS[target]}")
        build_data["force_include"][self.folder.name] = "proofmark/bin"
        build_data["extra_metadata"][str(repository / "LICENSE")] = "LICENSE"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()
