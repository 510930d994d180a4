import os
import re
import subprocess
import sys

import pytest
from support import cli


def flags_by_heading(command):
    _, *parts = re.split(r"^(\w.*):\n", cli(command, "--help").out, flags=re.M)
    return {
        heading: re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.M)
        for heading, text in zip(parts[::2], parts[1::2], strict=True)
    }


def test_flags_stand_under_headings_with_the_commands_own_first():
    flags = flags_by_heading("evaluate")
    assert list(flags)[:3] == ["Arguments", "Options", "The ranker"]
    assert "--folds" in flags["Options"] and "--learner" in flags["The ranker"]
    assert flags["Reading the file"] == ["--sheet", "--encoding", "--delimiter", "--header"]
    assert max(map(len, flags.values())) <= 15 and sum(map(len, flags.values())) > 55
    assert "--share" in flags_by_heading("select")["Options"]


@pytest.mark.slow
def test_a_shell_completes_commands_and_flags():
    def completions(*words):
        line = {"COMP_WORDS": " ".join(["wekalr", *words]), "COMP_CWORD": str(len(words))}
        environment = os.environ | line | {"_WEKALR_COMPLETE": "complete_bash"}
        return subprocess.check_output(
            [sys.executable, "-m", "wekalr"], env=environment, text=True
        ).split()

    assert completions("ev") == ["evaluate"]
    assert completions("evaluate", "--unr") == ["--unranked", "--unranked-code"]
