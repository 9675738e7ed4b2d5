"""Sets up an environment from the lock file, with nothing but Python and pip, and works in it.

python dev.py run FILE [OPTIONS]    `tercet run`; any other command of `tercet` works too
python dev.py pytest [OPTIONS]      the tests
python dev.py python FILE [OPTIONS] a Python program, such as an example
python dev.py lint                  ruff, mypy and import-linter
python dev.py bench NAME [OPTIONS]  a module of benchmarks/
python dev.py uv ARGUMENTS          uv itself
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
LINTERS = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"])


def find_uv() -> str:
    scripts = ROOT / ".uv" / ("Scripts" if os.name == "nt" else "bin")
    if uv := shutil.which("uv") or shutil.which("uv", path=scripts):
        return uv
    venv.create(scripts.parent, with_pip=True)
    subprocess.run([scripts / "python", "-m", "pip", "install", "--quiet", "uv"], check=True)
    return str(scripts / "uv")


def become(command: list[str]) -> int:
    """Run the last command in place of this process, so that Ctrl-C is the command's alone."""
    if os.name == "posix":
        os.execv(command[0], command)
    return subprocess.run(command).returncode


def main(args: list[str]) -> int:
    if not args:
        print(__doc__)
        return 2
    uv = find_uv()
    run = [uv, "run", "--quiet", "--frozen", "--all-extras", "--project", str(ROOT)]
    match args:
        case ["uv", *rest]:
            return become([uv, *rest])
        case ["pytest", *rest]:
            os.chdir(ROOT)
            return become([*run, "pytest", "-q", "-n", "auto", *rest])
        case ["python", *_]:
            return become([*run, *args])
        case ["lint"]:
            return max(subprocess.run([*run, *each], cwd=ROOT).returncode for each in LINTERS)
        case ["bench", name, *rest]:
            os.chdir(ROOT)
            return become([*run, "--group", "bench", "python", "-m", f"benchmarks.{name}", *rest])
    return become([*run, "--no-dev", "tercet", *args])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
