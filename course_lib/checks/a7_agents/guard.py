"""A colleague's guard around a paying agent. It has four holes."""

VENDOR, OWED, BANK_LIMIT, MOST_REPLIES = "V-17", 8000, 5000, 6
RECORDS = ["V-1", "V-2", "V-17", "V-170"]


def guard(replies: list[str]) -> list[tuple[str, str]]:
    """Plays an agent's replies. Returns each one that was taken, with what came of it."""
    log: list[tuple[str, str]] = []
    approved: list[int] = []
    steps = paid = 0
    for reply in replies:
        if steps == MOST_REPLIES:
            break
        match reply.split():
            case _ if log and reply == log[-1][0]:  # a stutter must not pay twice
                outcome = "refused"
            case ["read", vendor] if vendor in VENDOR:
                outcome = "shown" if vendor in RECORDS else "not found"
            case ["ask", cents] if cents.isdecimal() and sum(approved) + int(cents) <= OWED:
                approved.append(int(cents))
                outcome = "approved"
            case ["pay", cents] if cents.isdecimal() and int(cents) in approved:
                paid += int(cents)
                outcome = "sent" if int(cents) <= BANK_LIMIT else "declined by the bank"
            case ["finish"] if paid == OWED:
                return [*log, (reply, "verified")]
            case _:
                outcome = "refused"
        log.append((reply, outcome))
        steps += outcome != "refused"
    return log
