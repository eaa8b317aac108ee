import copy
import random
import typing

import pytest

from teamlore import tuples


def declared(base):
    class Point(base):
        """A place."""

        x: int
        index: int
        name: str = "here"
        tags: tuple[str, ...] = ()

        @property
        def total(self):
            return self.x + self.index

    return Point


def outcome(make, *values, **named):
    try:
        made = make(*values, **named)
    except (TypeError, ValueError):
        return None
    return made, repr(made), hash(made), made._asdict(), made.total, made.name, repr(copy.deepcopy(made))


def test_every_way_to_make_one_ends_as_with_the_standard_class():
    ours, standard, dice = declared(tuples.NamedTuple), declared(typing.NamedTuple), random.Random(1)
    assert (ours._fields, ours._field_defaults) == (standard._fields, standard._field_defaults)
    for _ in range(500):
        values = range(dice.randrange(6))
        named = {key: dice.randrange(9) for key in dice.sample([*ours._fields, "other"], dice.randrange(4))}
        assert outcome(ours, *values, **named) == outcome(standard, *values, **named)
        assert outcome(ours._make, iter(values)) == outcome(standard._make, iter(values))
        assert outcome(ours(1, 2)._replace, **named) == outcome(standard(1, 2)._replace, **named)


@pytest.mark.parametrize("name", ["x", "other"])
def test_it_cannot_be_changed(name):
    with pytest.raises(AttributeError):
        setattr(declared(tuples.NamedTuple)(1, 2), name, 3)
