"""The local model, which gives labels their chances and finds related issues. It predicts with numpy alone.

`featuriser` describes an issue as `Features`, and `scorer` turns those into a chance for each of the `targets`.
`duplicates` searches the `index` of older issues. `training` fits all of this to a repository's history.
"""

from triage.model.model import Model, load_model
from triage.model.storage import ModelError

__all__ = ["Model", "ModelError", "load_model"]
