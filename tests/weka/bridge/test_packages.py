"""Weka's packages, and the names that `wekalr weka` takes."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from support import cli, run_python, weka_process

import wekalr
from wekalr.weka.bridge.installation import weka_jar

SOURCE = """
package weka.classifiers.toy;
public class LastClass extends weka.classifiers.rules.ZeroR {
  public double[] distributionForInstance(weka.core.Instance row) {
    double[] found = new double[row.numClasses()];
    found[found.length - 1] = 1;
    return found;
  }
  public String toString() { return "always the last"; }
}
"""


def package_zip(path, description, jar=None):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("Description.props", description)
        if jar:
            archive.write(jar, "toy.jar")
    return path


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WEKA_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.mark.skipif(not shutil.which("javac"), reason="building the package needs a JDK")
@pytest.mark.slow
def test_a_package_is_installed_used_and_removed(home, tmp_path, favourite):
    (tmp_path / "LastClass.java").write_text(SOURCE)
    subprocess.run(
        [
            "javac",
            "--release",
            "11",
            "-cp",
            weka_jar(),
            "-d",
            tmp_path / "classes",
            tmp_path / "LastClass.java",
        ],
        check=True,
    )
    jar = shutil.make_archive(tmp_path / "toy", "zip", tmp_path / "classes")
    description = "PackageName=toy\nVersion=1.2.0\nTitle=A \\\n  toy\nDepends=weka (>=3.7.1)\n"
    path = package_zip(tmp_path / "toy1.2.zip", description, jar)
    assert cli("packages", "install", path).status == 0
    assert cli("packages", "list").out.split() == ["toy", "1.2.0", "A", "toy"]
    assert "installed already" in cli("packages", "install", path).err
    script = """
import wekalr
assert "weka.classifiers.toy.LastClass" in wekalr.list_schemes("classifier")
model = wekalr.WekaClassifier("LastClass").fit([[0], [1], [2]], [*"aab"])
model.export("m.model")
assert list(wekalr.load_weka_model("m.model", trusted=True).predict([[0]])) == ["b"]
"""
    done = run_python(script, tmp_path)
    assert done.stdout + done.stderr == ""

    def weka():
        command = [sys.executable, "-m", "wekalr", "weka", "LastClass", "-t", favourite[2]]
        return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)

    assert "always the last" in weka().stdout
    assert cli("packages", "remove", "toy").status == 0 and not cli("packages", "list").out
    assert "`wekalr packages install ZIP`" in weka().stderr


def test_what_is_no_package(home, tmp_path):
    (tmp_path / "text.zip").write_text("text")
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    package_zip(tmp_path / "unnamed.zip", "PackageName=../up")
    causes = {
        "text": "not a zip",
        "empty": "no Description",
        "unnamed": "no valid PackageName",
        "absent": "cannot be read",
    }
    for name, cause in causes.items():
        assert cause in cli("packages", "install", tmp_path / f"{name}.zip").err
    assert "not installed" in cli("packages", "remove", "..").err and not home.exists()
    needy = package_zip(
        tmp_path / "needy.zip", "PackageName=a\nDepends=weka (>=3.7), other (>=1.0)"
    )
    assert "also install 'other'" in cli("packages", "install", needy).err


def test_short_names_are_resolved_as_in_python(favourite):
    path = favourite[2]
    assert "J48 pruned tree" in weka_process("trees.j48", "-t", path, "-no-cv")
    assert "@relation" in weka_process("ArffLoader", path)
    assert "Num Instances:  240" in weka_process("weka.core.Instances", path)
    with pytest.raises(wekalr.SettingError, match=r"ambiguous.*\.supervised.*\.unsupervised"):
        weka_process("Discretize", "-i", path)
