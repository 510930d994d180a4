"""Weka's packages: a folder each, installed from a zip. Nothing here goes online."""

import re
import shutil
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from wekalr._utils.files import atomic_folder, make_folder, naming_failed_writes
from wekalr._utils.types import PathLike
from wekalr.errors import FormatError, SettingError, listed, shown
from wekalr.weka.bridge import settings
from wekalr.weka.bridge.installation import weka_jar

_DESCRIPTION = "Description.props"


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    title: str
    needs: list[str]

    @classmethod
    def described(cls, content: bytes) -> "Package":
        text = re.sub(r"\\\r?\n\s*", "", content.decode("latin-1"))  # as Java reads properties
        fields = dict(re.findall(r"^[ \t]*(\w+)[ \t]*[=:][ \t]*(.*?)\s*$", text, re.MULTILINE))
        needs = re.findall(r"[\w.-]+", re.sub(r"\(.*?\)", "", fields.get("Depends", "")))
        name, version, title = (fields.get(key, "") for key in ("PackageName", "Version", "Title"))
        return cls(name, version, title, [need for need in needs if need.lower() != "weka"])


def installed() -> dict[str, Package]:
    """Return the installed packages, by the names of their folders."""
    descriptions = sorted(settings.packages_folder().glob(f"*/{_DESCRIPTION}"))
    return {path.parent.name: Package.described(path.read_bytes()) for path in descriptions}


def install(path: PathLike) -> Package:
    try:
        with zipfile.ZipFile(path) as archive:
            if _DESCRIPTION not in archive.namelist():
                raise FormatError(
                    f"is not a Weka package: it has no {_DESCRIPTION} at its top", path
                )
            package = Package.described(archive.read(_DESCRIPTION))
            if not re.fullmatch(r"\w[\w.+-]*", package.name):
                raise FormatError(f"its {_DESCRIPTION} has no valid PackageName", path)
            if package.name in installed():
                raise SettingError(
                    f"{package.name} is installed already; to replace it, first run "
                    f"`wekalr packages remove {package.name}`"
                )
            make_folder(settings.packages_folder())
            with atomic_folder(settings.packages_folder() / package.name) as draft:
                archive.extractall(draft)
                (draft / settings.OUR_PACKAGE).touch()
    except OSError as error:
        raise FormatError(f"cannot be read: {error.strerror}", path) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise FormatError(f"is not a zip file, or is damaged ({error})", path) from error
    return package


def remove(name: str) -> None:
    if name not in (names := list(installed())):
        raise SettingError(
            f"the package {shown(name)} is not installed; there is {listed(names) or 'none'}"
        )
    folder = settings.packages_folder() / name
    with naming_failed_writes(folder):
        shutil.rmtree(folder)


def advice_on(scheme: str) -> str:
    """Return advice on how to get a scheme that was not found."""
    index = Path(weka_jar()).with_name("pkg_suggestions.csv").read_text("utf-8")
    match = re.search(rf"^(.*),(.*\.)?{re.escape(scheme)}$", index, re.MULTILINE | re.IGNORECASE)
    if installed() and not settings.loads_packages():
        return "The installed Weka packages are not loaded; WEKALR_PACKAGES=1 loads them"
    where = f"It is in the Weka package {match[1]}" if match else "It may be in a Weka package"
    return f"{where}, which `wekalr packages install ZIP` installs"
