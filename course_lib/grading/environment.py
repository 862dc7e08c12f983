"""Tell when code fails because of where it is graded, although it may work where it was written."""

import re
import sys

from course_lib.grading.kernel.client import Reply

Version = tuple[int, ...]

# How each version's new syntax shows in an older Python's SyntaxError, which quotes the line.
NEW_SYNTAX = {
    (3, 12): r"f-string|\bf['\"].*\{\s*$|^\s*type \w+.* = |^\s*(async def|def|class) \w+\[",
    (3, 14): r"multiple exception types|\bt['\"]",
}
# The same for its new methods and arguments, as far as an answer might use them.
NEW_USES = {
    (3, 12): r"'(int|bool|Fraction)' .* 'is_integer'|Path' .* '(walk|is_junction)'"
    r"|'get_context'|'binomialvariate'|'(autocommit|loop_factory|delete|delete_on_close|onexc)'",
    (3, 13): r"Queue' .* 'shutdown'|Path' .* '(full_match|from_uri)'|read_text.*'newline'"
    r"|replace\(\) takes no keyword|__aiter__ method, got generator",
    (3, 14): r"'datetime\.(date|time)' .* 'strptime'|Path' .* '(copy|move)(_into)?'"
    r"|'(from_number|eager_start|buffersize)'|map\(\) takes no keyword",
}
# What any other new method or argument gives. The commonest types' are all listed above.
UNKNOWN_USE = (
    r"AttributeError: (type object )?'(?!(NoneType|str|int|list|tuple|dict|set|coroutine)').*"
    r"|TypeError: .*(unexpected|invalid) keyword argument.*"
)
WRONG_IN_ANY_VERSION = r"expected ':'|AssertionError|IndentationError|TabError|NotImplementedError"
MISSING_NAME = r"import name '(\w+)' from '([\w.]+)'|module '([\w.]+)' has no attribute '(\w+)'"
REFUSED = r"(PermissionError|FileNotFoundError): \[(Errno|WinError) \d+\].*"


def environment_reason(reply: Reply, written_with: Version) -> str:
    """A sentence on what in this reply may be due to the grader's machine, or "" if nothing is."""
    if reply.refused:
        return f"The code {reply.refused}."
    here = _dotted(sys.version_info[:2])
    errors = reply.errors
    if refusal := re.search(REFUSED, errors):
        return f"The code needs something that the grader lacks or refuses: {refusal[0]:.200}"
    for found in re.finditer(MISSING_NAME, errors):
        module, name = found[2] or found[3], found[1] or found[4]
        if module.partition(".")[0] in sys.stdlib_module_names:
            return f"The code uses {module}.{name}, which Python {here} does not have."
    for version, pattern in NEW_SYNTAX.items() if "SyntaxError" in errors else ():
        if sys.version_info < version and re.search(pattern, errors, re.MULTILINE):
            return f"The syntax may be from Python {_dotted(version)}, and this is Python {here}."
    for version, pattern in NEW_USES.items():
        use = re.search(rf"(Attribute|Type)Error: .*({pattern}).*", errors)
        if use and sys.version_info < version:
            return f"The code may need Python {_dotted(version)}. In {here}: {use[0]:.200}"
    if written_with > sys.version_info[:2] and (use := re.search(UNKNOWN_USE, errors)):
        return f"It was written with Python {_dotted(written_with)}. In {here}: {use[0]:.200}"
    return ""


def cell_reason(reply: Reply, written_with: Version) -> str:
    """The same for a cell. Most errors that stop one may come from the difference in versions."""
    if reason := environment_reason(reply, written_with):
        return reason
    here, error = sys.version_info[:2], reply.error
    if written_with > here and error and not re.search(WRONG_IN_ANY_VERSION, error):
        return f"A cell written with Python {_dotted(written_with)} fails in {_dotted(here)}."
    return ""


def _dotted(version: Version) -> str:
    return ".".join(map(str, version))
