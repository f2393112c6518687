"""pagewalk: watch, step and script the virtual memory of a real multi-core unikernel."""

# gdb's Python imports this package too, and may be too old for the client. So nothing is imported
# until one of the client's names is used.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from pagewalk.client import *  # noqa: F403
    from pagewalk.client.constants import *  # noqa: F403
else:

    def _exports():
        from pagewalk import client
        from pagewalk.client import constants

        exported = {name: getattr(client, name) for name in client.__all__}
        return exported | {name: value for name, value in vars(constants).items() if name.isupper()}

    def __getattr__(name):
        from importlib.util import find_spec

        if name == "__all__":
            return list(_exports())
        # `from pagewalk import walker` asks here before it imports that module.
        if name.isidentifier() and name[0] != "_" and not find_spec(f"{__name__}.{name}"):
            globals().update(_exports())
        if name in globals():
            return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *_exports()})
