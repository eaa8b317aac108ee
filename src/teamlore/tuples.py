"""`typing.NamedTuple` for the modules that hooks load.

The standard one compiles a constructor for each class. A hook loads fifty, which took a sixth of its time.
"""

from operator import itemgetter

from teamlore.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple
else:

    class _WithFields(type):
        def __new__(cls, name, bases, namespace):
            made = super().__new__(cls, name, bases, {"__slots__": (), **namespace})
            if bases != (tuple,) and NamedTuple in bases:
                made._fields = made.__match_args__ = tuple(made.__annotations__)
                made._field_defaults = {field: namespace[field] for field in made._fields if field in namespace}
                for at, field in enumerate(made._fields):
                    setattr(made, field, property(itemgetter(at)))
            return made

    class NamedTuple(tuple, metaclass=_WithFields):
        def __new__(cls, /, *values, **named):
            if rest := cls._fields[len(values) :]:
                defaults = cls._field_defaults
                try:
                    values += tuple([named.pop(field) if field in named else defaults[field] for field in rest])
                except KeyError as missing:
                    raise TypeError(f"{cls.__name__} needs a value for {missing}") from None
            if named or len(values) > len(cls._fields):
                raise TypeError(f"{cls.__name__} takes one value for each of: {', '.join(cls._fields)}")
            return tuple.__new__(cls, values)

        @classmethod
        def _make(cls, values):
            made = tuple.__new__(cls, values)
            if len(made) != len(cls._fields):
                raise TypeError(f"{cls.__name__} takes {len(cls._fields)} values, not {len(made)}")
            return made

        def _replace(self, /, **changes):
            made = tuple.__new__(type(self), map(changes.pop, self._fields, self))
            if changes:
                raise ValueError(f"{type(self).__name__} has no field {', '.join(changes)}")
            return made

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in self._asdict().items())})"
