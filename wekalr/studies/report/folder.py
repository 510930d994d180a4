"""Which files of a study's folder are the study's own, and so may be replaced."""

from collections.abc import Collection, Iterable
from pathlib import Path

from wekalr._utils.files import check_output, make_folder, write_text
from wekalr.errors import WekaLRError
from wekalr.studies.running import predictions, store

TABLES_OF_RESULTS = ("results.csv", "summary.csv")
PAGES = ("report.html", "report.tex")
# In each folder, a line for each of our files: its name, or in a subfolder its stem.
_INDEX = ".written"


class StudyFolder:
    def __init__(self, path: Path, inputs: Iterable[Path], force: bool) -> None:
        self.path = path
        self._inputs = list(inputs)
        self._force = force

    def _written(self, folder: Path) -> set[str]:
        if (index := folder / _INDEX).is_file():
            return set(index.read_text("utf-8").splitlines())
        # A store with no index beside it is from a release that always wrote these.
        has_run = folder == self.path and (folder / store.FILE_NAME).is_file()
        return {*TABLES_OF_RESULTS, *PAGES, predictions.FILE_NAME} if has_run else set()

    def _check(self, path: Path, is_ours: bool) -> None:
        if not path.exists():
            return
        check_output(path, *self._inputs)
        if not is_ours and not self._force:
            raise WekaLRError(
                f"{path} exists, and no study wrote it; give `out=` another folder, or replace the "
                "file with `force=True`"
            )

    def check(self) -> None:
        """Refuse, before any task runs, what can be known to be in the way."""
        written = self._written(self.path)
        for name in (*TABLES_OF_RESULTS, *PAGES, predictions.FILE_NAME):
            self._check(self.path / name, name in written)

    def claim(self, *names: str) -> None:
        """Note that files in the folder itself are about to be written."""
        make_folder(self.path)
        write_text(self.path / _INDEX, "\n".join(sorted(self._written(self.path) | set(names))))

    def remove(self, *names: str) -> None:
        for name in self._written(self.path).intersection(names):
            (self.path / name).unlink(missing_ok=True)

    def subfolder(self, name: str, stems: Collection[str], endings: Collection[str]) -> Path:
        """Make it ready for some files. Those of an earlier report that this one lacks go."""
        folder = self.path / name
        make_folder(folder)
        written = self._written(folder)
        files = [path for path in folder.iterdir() if path.suffix in endings]
        for path in files:
            if path.stem in {*stems, *written}:
                self._check(path, path.stem in written)
        for path in files:
            if path.stem in written and path.stem not in stems:
                path.unlink()
        write_text(folder / _INDEX, "\n".join(stems))
        return folder
