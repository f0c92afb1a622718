"""What a call gives: a line of text, a table and a picture, over the case that they come from."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

from ..imaging.io.pictures import png
from ..review.study import Study

if TYPE_CHECKING:
    import pandas as pd

    from ..reports.report import Report

_Case = TypeVar("_Case", bound=Study)

_LARGEST_SHOWN_PX = 1400


class Shown:
    """A report, as a prompt or a notebook shows it. Reports and pandas are imported on first use, as they are slow."""

    @property
    def report(self) -> "Report":
        raise NotImplementedError

    def __repr__(self) -> str:
        kinds = Counter(finding.kind for view in self.report.views for finding in view.findings)
        counts = ", ".join(f"{kind}: {count}" for kind, count in kinds.items()) or "no findings"
        return f"<{self.report.summary.headline} ({counts})>"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each finding, with the columns of the CSV export. `x` and `y` are in the file's own pixels."""
        import pandas as pd

        from ..reports.formats.tables import FINDING_COLUMNS, finding_rows

        rows = [{"picture": view.title, **row} for view in self.report.views for row in finding_rows(view)]
        return pd.DataFrame(rows) if rows else pd.DataFrame(columns=FINDING_COLUMNS)

    def _repr_png_(self) -> bytes | None:
        """The first picture, with its findings drawn."""
        from ..reports.formats.overlay import for_print, overlay

        if not self.report.views:
            return None
        view = self.report.views[0]
        too_large = max(view.scan.width, view.scan.height) > _LARGEST_SHOWN_PX
        return png(for_print(view, _LARGEST_SHOWN_PX) if too_large else overlay(view))


@dataclass(frozen=True, eq=False, repr=False)
class Result(Shown, Generic[_Case]):
    """Any case can be shown as one, so `Result(corrected)` shows a case after its corrections."""

    case: _Case

    @cached_property
    def report(self) -> "Report":
        from ..reports.tools import report_of

        return report_of(self.case)
