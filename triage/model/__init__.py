"""The local model, which gives labels their chances and finds related issues. It predicts with numpy alone.

An issue becomes `Features` in `featuriser`. `linear` turns those into a margin for each of the `targets`, and
`calibration` turns each margin into a chance. `scorer` joins the two, and `training` fits them.
"""

from triage.model.model import Model, load_model
from triage.model.storage import ModelError

__all__ = ["Model", "ModelError", "load_model"]
