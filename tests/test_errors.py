import ast
import inspect
import re
import shlex

import pytest
import typer
from support import ROOT, cli

import wekalr
from wekalr.cli.app import app
from wekalr.errors import as_flags, flag_of


def test_python_is_told_the_parameter_and_the_command_line_the_flag(tmp_path):
    (tmp_path / "t.csv").write_text("x,L1,L2\n9,-99,1\n9,1,2\n")
    with pytest.raises(wekalr.FormatError) as caught:
        wekalr.read(tmp_path / "t.csv", columns="ranks")
    problem = str(caught.value).splitlines()[0]
    assert "name it with `unranked_code=`" in str(caught.value) and "--" not in problem
    said = cli("info", tmp_path / "t.csv", "--columns", "ranks").err
    assert "name it with --unranked-code" in said and "=`" not in said


def test_the_roles_of_columns_name_their_flags(tmp_path):
    (path := tmp_path / "t.csv").write_text("weight:a,weight:b,ranking\n1,2,a>b\n2,1,b>a\n")
    assert "start with weight:; name one with --weights" in cli("info", path).err
    path.write_text("count:n,ranking\n1,a>b\n2,b>a\n")
    assert "gives its column a role (--counts)." in cli("info", path).out


def test_a_parameter_whose_flag_has_another_name(utility):
    with pytest.raises(wekalr.SettingError, match=r"^`n_jobs=` must be [^`]*$"):
        wekalr.RPC(n_jobs=0).fit(utility)
    assert "error: --jobs must be" in cli("evaluate", "demo-commute", "--jobs", "0").err


def test_notes_and_warnings_are_worded_for_each_too(tmp_path):
    (tmp_path / "t.csv").write_text("x;ranking\n1;a>b\n2;b>a\n")
    assert any("(`delimiter=`)" in note for note in wekalr.read(tmp_path / "t.csv").notes)
    for flags in (["info"], ["info", "--json"], ["train", "--method", "lrt", "-o", tmp_path / "m"]):
        ran = cli(*flags, tmp_path / "t.csv")
        assert "(--delimiter)" in ran.out + ran.err and "=`" not in ran.out + ran.err


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("`unranked_code=0`", ["--unranked-code", "0"]),
        ("`allow_loss=True`", ["--allow-loss"]),
        ("`missing='#N/A'` `columns='ranks'`", ["--missing", "#N/A", "--columns", "ranks"]),
    ],
)
def test_a_value_reaches_the_shell_as_it_is(message, words):
    assert shlex.split(as_flags(message), comments=True) == words


def parameters_in_messages():
    for path in (ROOT / "wekalr").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield from re.findall(r"(?<!`)`([a-z_]+)=(?:`|'|\d|True)", node.value)


def test_every_parameter_that_a_message_names_exists_and_has_a_flag():
    commands = typer.main.get_command(app).commands.values()
    flags = {flag for command in commands for each in command.params for flag in each.opts}
    callables = [x for x in map(wekalr.__getattr__, wekalr.__all__) if inspect.isfunction(x)]
    callables += [wekalr.LR2MC, wekalr.RPC]
    parameters = {name for each in callables for name in inspect.signature(each).parameters}
    named = set(parameters_in_messages())
    assert len(named) > 25 and set(map(flag_of, named)) <= flags
    assert named - parameters == {"select"}  # which is a key of a study file
