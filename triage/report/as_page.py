"""A report as one HTML file, which loads nothing and runs no script. The template escapes all that it is given."""

from collections import Counter
from itertools import chain

from jinja2 import Environment, PackageLoader, StrictUndefined

from triage.report.document import Document
from triage.report.escape import plain


def as_page(document: Document) -> str:
    templates = Environment(
        loader=PackageLoader("triage.report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "plain": plain,
        "kind": lambda value: type(value).__name__,
        "percent": "{:.0%}".format,
        "tally": lambda lists: Counter(chain.from_iterable(lists)),
    }
    return templates.get_template("page.html").render(document=document)
