"""The scale on which rival explanations of a test's name are compared."""

from enum import IntEnum


class Cost(IntEnum):
    """How far one step of an explanation strays from what the source says.

    The costs of all its steps are added, and the explanation with the lowest sum wins. They are ranks, not
    probabilities: two small doubts weigh as much as one larger doubt.
    """

    EXACT = 0  # the source spells it out
    LIKELY = 1  # nothing speaks against it, as with a registered operator where the decorator's list is unknown
    PLAUSIBLE = 2  # it only has the right shape, such as `dim_3` for a parameter `dim` whose values are unknown
    UNEXPECTED = 3  # it is a real operator, device or dtype, but the template lists others
    UNEXPLAINED = 5  # any text would have fitted as well; from this cost up, a piece is reported as a guess
    UNHEARD_OF = 6  # it is in neither the registry nor a parameter's complete list of values
