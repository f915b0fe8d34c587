"""Any exception as one line for the user."""

from hdrcli.errors import HdrcliError


def explain(error: BaseException) -> str:
    if isinstance(error, HdrcliError):
        return str(error)
    if isinstance(error, MemoryError):
        return "ran out of memory; close other programs, or work on fewer photos at once"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"unexpected {type(error).__name__}: {error}; -v shows where"
