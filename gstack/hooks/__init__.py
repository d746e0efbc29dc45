"""What `gstack hook` does at each of a host's events.

Most events need no answer, and finding that out must be quick. So the modules here import only light ones at
their top, and import a use case once there may be something to say.
"""


def is_called(arguments: list[str]) -> bool:
    """Tell whether a command line runs the hook, rather than another command or the hook's help."""
    return arguments[:1] == ["hook"] and "--help" not in arguments and "-h" not in arguments
