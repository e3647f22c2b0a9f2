"""The local model: label probabilities and related issues, from one file of plain arrays, with numpy alone.

model = load_model(path).for_config(config)    # or Model.untrained(config)
prediction = model.predict(parts)
"""

from triage.model.model import Model, Prediction, load_model
from triage.model.storage import ModelError

__all__ = ["Model", "ModelError", "Prediction", "load_model"]
