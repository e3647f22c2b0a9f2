"""The earlier home of two names in `label_setup`."""

from triage.apply.label_setup import is_foreign as is_foreign
from triage.apply.label_setup import lacking_essentials as lacking_essentials
