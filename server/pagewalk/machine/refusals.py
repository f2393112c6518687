"""Why a server turns down a request that is well formed."""

from pagewalk.errors import PagewalkError


class NotFoundError(PagewalkError):
    """There is no such machine, example or file."""


class BusyError(PagewalkError):
    """The machine is doing something that rules the request out for now."""


class TooManyError(PagewalkError):
    """The server has as many machines as it may."""


class TooLargeError(PagewalkError):
    """A request's body is past its limit."""
