"""The names of `typing`, for the modules that hooks load. Importing it would take a fifth of our share of a hook."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any as Any
    from typing import BinaryIO as BinaryIO
    from typing import Generic as Generic
    from typing import Literal as Literal
    from typing import NoReturn as NoReturn
    from typing import Protocol as Protocol
    from typing import Self as Self
    from typing import TypeVar as TypeVar
    from typing import cast as cast
else:

    class _Hint:
        def __class_getitem__(cls, _):
            return cls

    Any = BinaryIO = Generic = Literal = NoReturn = Protocol = Self = _Hint

    def TypeVar(*_, **__):
        return _Hint

    def cast(_, value):
        return value
