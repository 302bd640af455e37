"""Exceptions and warnings."""

import re

# The flags whose argument has another name. The rest only change their dashes.
_ARGUMENTS = {"as": "play_as", "max": "size"}


class Error(Exception):
    """A job could not be done. A verdict that fails is no error: see the report's `passed`."""

    code: str
    """A name for the kind of trouble that never changes, such as `missing-page`."""
    message: str
    """What was found and what is required, as the command says it."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        flags = dict.fromkeys(re.findall(r"(?<![\w-])--([a-z][a-z-]*)", self.message))
        arguments = [f"--{flag} is {_ARGUMENTS.get(flag, flag.replace('-', '_'))}=" for flag in flags]
        hint = f" (in Python, {', '.join(arguments)})" if arguments else ""
        return f"[{self.code}] {self.message}{hint}"


class ContentError(Error):
    """The rig or the frames were refused. The command exits 1."""


class UsageError(Error):
    """An argument is wrong, or an input is missing or unreadable. The command exits 2."""


class MachineError(Error):
    """The machine failed: a device was lost, or a disk is full. The command exits 3."""


class RigWarning(UserWarning):
    """Something is probably a mistake, or a card has failed and the CPU takes over."""
