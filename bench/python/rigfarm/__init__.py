"""Draw Spine and glTF rigs, and score, check and fit them against reference frames.

    reference = rigfarm.Reference("frames")
    reference.score("attempts/17").score
    rigfarm.open("hero.json").render("walk")

Every figure equals that of the `rigfarm` command, to the bit.
"""

from ._errors import ContentError, Error, MachineError, RigWarning, UsageError
from ._native import VERSION as __version__
from ._options import Gate, Look
from ._reference import Candidate, Reference
from ._reports import CheckReport, Finding, FitReport, RowError, Score
from ._rig import Drawing, Rig, open
from ._specs import Specs

__all__ = [
    "Candidate",
    "CheckReport",
    "ContentError",
    "Drawing",
    "Error",
    "Finding",
    "FitReport",
    "Gate",
    "Look",
    "MachineError",
    "Reference",
    "Rig",
    "RigWarning",
    "RowError",
    "Score",
    "Specs",
    "UsageError",
    "__version__",
    "open",
]
