"""A real package, because actions-toolkit installs one called `tests` that would otherwise take its place."""
