import pytest
from support import cli

import wekalr


def test_python_is_told_the_argument_and_the_command_line_only_the_flag(tmp_path):
    (tmp_path / "t.csv").write_text("x,L1,L2\n9,-99,1\n9,1,2\n")
    with pytest.raises(wekalr.FormatError, match=r"\(in Python: unranked_code=, columns=.*\)$"):
        wekalr.read(tmp_path / "t.csv", columns="ranks")
    said = cli("info", tmp_path / "t.csv", "--columns", "ranks").err
    assert "--unranked-code" in said and "Python" not in said
