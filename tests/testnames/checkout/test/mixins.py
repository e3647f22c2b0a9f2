"""A base class in a file of its own."""


class SharedChecks:
    def test_inherited(self): ...
