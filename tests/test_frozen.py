"""`frozen` beside the standard library's frozen dataclass."""

import copy
from dataclasses import FrozenInstanceError, asdict, dataclass, field, replace
from itertools import combinations

import pytest

from statreport.frozen import frozen


def made_by(decorator, keyword_decorator):
    @decorator
    class Base:
        a: int
        b: int = 2
        c: tuple = field(default_factory=tuple)
        d: int = field(default=4, compare=False, repr=False)
        kept: dict = field(default_factory=dict, init=False, compare=False)

        def __post_init__(self):
            self.kept["twice"] = 2 * self.a

    @keyword_decorator
    class Child(Base):
        e: int

    return Base, Child


OURS = made_by(frozen, frozen(kw_only=True))
THEIRS = made_by(dataclass(frozen=True), dataclass(frozen=True, kw_only=True))


def outcome(kind, values, named):
    try:
        made = kind(*values, **named)
    except TypeError:
        return "refused"
    equal = [made == other for other in (copy.deepcopy(made), replace(made, d=0), replace(made, b=0), 1)]
    return repr(made), list(vars(made).items()), asdict(made), hash(made), equal, kind.__match_args__


@pytest.mark.parametrize("place", [0, 1])
def test_every_call_ends_as_with_a_dataclass(place):
    for count in range(6):
        for size in range(4):
            for names in combinations(["a", "b", "c", "d", "e", "kept", "unknown"], size):
                call = range(10, 10 + count), dict.fromkeys(names, 7)
                assert outcome(OURS[place], *call) == outcome(THEIRS[place], *call)


def test_nothing_is_changed_or_shared():
    one, other = OURS[0](1), OURS[0](1)
    assert one.kept is not other.kept
    for change in (lambda: setattr(one, "a", 2), lambda: setattr(one, "new", 2), lambda: delattr(one, "a")):
        with pytest.raises(FrozenInstanceError):
            change()
