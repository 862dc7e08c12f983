"""Four attempts to make one string of a source and an id. Each can lose an event."""


def stripped(source: str, event_id: str) -> str:
    """Take the delimiter out of both parts."""
    return source.replace("|", "") + "|" + event_id.replace("|", "")


def doubled(source: str, event_id: str) -> str:
    """Write the delimiter twice where it is part of the text."""
    return source.replace("|", "||") + "|" + event_id.replace("|", "||")


def escaped(source: str, event_id: str) -> str:
    """Put a ~ before the delimiter where it is part of the text."""
    return source.replace("|", "~|") + "|" + event_id.replace("|", "~|")


def counted(source: str, event_id: str) -> str:
    """Use no delimiter, and say how long the source is."""
    return str(len(source)) + source + event_id
