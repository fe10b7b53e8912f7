"""Where the samples, the fixtures and the installed command are."""

import pathlib
import subprocess
import sysconfig

ROOT = pathlib.Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "samples"
FIXTURES = ROOT / "crates/isascope/tests/fixtures"
BUILT = FIXTURES / "built"
COMMAND = pathlib.Path(sysconfig.get_path("scripts"), "isascope")


def command(*arguments):
    return subprocess.run([COMMAND, *arguments], check=True, stdout=subprocess.PIPE).stdout
