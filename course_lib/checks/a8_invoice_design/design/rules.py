"""The rules that an invoice design must keep on every path."""

from collections.abc import Sequence

from course_lib.checks import Faults
from course_lib.checks.a8_invoice_design.design.jobs import (
    APPROVAL,
    DUPLICATES,
    NOTICE,
    OBJECTIONS,
    PARSING,
    POSTING,
    THRESHOLD,
    VALIDATION,
)
from course_lib.checks.a8_invoice_design.design.stories import Story

COMPLETE = "1. each job has a node of its own"
FINISHES = "2. it is valid, and nothing stalls or waits for ever"
CHECKED = "3. nothing is posted before it has passed the checks"
APPROVED = "4. a large invoice is posted only once a person approves"
FLOWS = "5. good invoices get posted, and small ones need no person"
NOTIFIED = "6. a notice follows the posting"
CAREFUL = "7. a posting that got no answer is neither repeated nor guessed at"
TRUTHFUL = "8. the terminal state tells the truth"


def broken_rules(story: Story) -> Faults:
    """All that is wrong on one path."""
    for post in story.did(POSTING):
        yield from _objections(story, post)
        yield from _missed_checks(story, post)
        yield from _unread_fields(story, post)
        yield from _approval(story, post)
    yield from _doubts(story)
    if story.path.stalled:
        evidence = "Nothing more can run. Look for a join that waits for a node that was skipped."
        yield story.fault(FINISHES, "On one path the invoice reaches no End.", evidence)
    else:
        yield from _notice(story)
        yield from _ending(story)


def _objections(story: Story, post: str) -> Faults:
    for job, word in OBJECTIONS.items():
        for name in story.did(job, word):
            if name in story.before[post] and not _read_again(story, job, name):
                misconception = f"An invoice that is found to be {word} is posted all the same."
                evidence = f'"{name}" ends as "{word}", and "{post}" runs.'
                yield story.fault(CHECKED, misconception, evidence, name, post)


def _read_again(story: Story, job: str, objector: str) -> bool:
    """Whether another reading of the document has replaced the one that was objected to."""
    readers = story.passed(PARSING)
    if job == PARSING:
        return any(reader not in story.before[objector] for reader in readers)
    return job == VALIDATION and any(objector in story.before[reader] for reader in readers)


def _missed_checks(story: Story, post: str) -> Faults:
    for job in OBJECTIONS:
        for name in story.did(job):
            if story.race(name, post):
                evidence = (
                    f'On this path no chain of arrows leads from "{name}" to "{post}". If '
                    f'"{name}" is slow, its objection comes when the invoice is in the accounts.'
                )
                yield story.fault(CHECKED, f"Posting does not wait for {job}.", evidence, name)
        if story.before[post].isdisjoint(story.passed(job)):
            if broken := [name for name in story.did(job) if name in story.mishaps]:
                misconception = "A check that gave no answer is taken for one that passed."
                evidence = f'"{broken[0]}" could not do its job, and "{post}" runs.'
            elif any(post in story.before[name] for name in story.did(job)):
                misconception = f"Posting comes before {job}."
                evidence = f'An objection is too late once "{post}" has changed the accounts.'
            else:
                misconception = f"One way to the posting skips {job}."
                evidence = f'"{post}" runs, and nothing has ruled out "{OBJECTIONS[job]}".'
            yield story.fault(CHECKED, misconception, evidence, post, *story.staff[job])


def _unread_fields(story: Story, post: str) -> Faults:
    readers = [name for name in story.passed(PARSING) if name in story.before[post]]
    for job in (VALIDATION, DUPLICATES, THRESHOLD):
        users = story.did(job)
        unread = [r for r in readers if not any(r in story.before[user] for user in users)]
        afresh = [r for r in unread if story.before[r].intersection(readers)]
        if users and afresh and job != VALIDATION:
            evidence = f'"{users[0]}" has not seen the fields that "{afresh[0]}" reads afresh.'
            misconception = f"{job.capitalize()} relies on a reading that has been replaced."
            yield story.fault(CHECKED, misconception, evidence, users[0], afresh[0])
        elif users and unread and (job == VALIDATION or unread == readers):
            evidence = f'"{users[0]}" needs the fields that "{unread[0]}" reads from the document.'
            misconception = f"{job.capitalize()} does not wait for parsing."
            yield story.fault(CHECKED, misconception, evidence, users[0], unread[0])


def _approval(story: Story, post: str) -> Faults:
    before = story.before[post]
    small = story.is_small and before.issuperset(story.did(THRESHOLD))
    if unheard := [name for name in story.did(APPROVAL) if story.race(name, post)]:
        misconception = "Posting does not wait for the approver's answer."
        evidence = f'On this path no chain of arrows leads from "{unheard[0]}" to "{post}".'
    elif refusals := sorted(before.intersection(story.did(APPROVAL, "rejected"))):
        misconception = "An invoice that a person rejected is posted."
        evidence = f'"{refusals[0]}" ends as "rejected", and "{post}" runs.'
    elif small or before.intersection(story.did(APPROVAL, "approved")):
        return
    elif silences := sorted(before.intersection(story.did(APPROVAL, "expired"))):
        misconception = "An approver's silence is taken for a yes."
        evidence = f'"{silences[0]}" expires, nobody else approves, and "{post}" runs.'
    elif story.did(APPROVAL):
        misconception = "Posting comes before the approval."
        evidence = f'A rejection is too late once "{post}" has changed the accounts.'
    else:
        misconception = "An invoice that may be large is posted with nobody's approval."
        evidence = f'"{post}" waits neither for the branch "small" nor for an approval.'
    yield story.fault(APPROVED, misconception, evidence, post, *story.staff[APPROVAL])


def _doubts(story: Story) -> Faults:
    made = [post for post, fate in story.postings.items() if fate != "absent"]
    doubts = [post for post, fate in story.postings.items() if fate == "unknown"]
    if len(made) > 1:
        why = "got no answer, but may have gone through" if made[0] in doubts else "has posted it"
        evidence = f'"{made[0]}" {why}, and "{made[1]}" posts it too.'
        yield story.fault(CAREFUL, "One invoice can be posted twice.", evidence, *made)
    elif doubts and story.path.state != "needs_human":
        guess = "a success" if story.path.state == "completed" else "proof that nothing was posted"
        evidence = (
            f'"{doubts[0]}" may or may not have posted the invoice, and '
            f'no later node on this path ends as "found" or "absent".{_where_to(story)}'
        )
        misconception = f"A timeout of the accounts system is taken for {guess}."
        yield story.fault(CAREFUL, misconception, evidence, *doubts)


def _notice(story: Story) -> Faults:
    notices = story.did(NOTICE)
    for post, fate in story.postings.items():
        told = any(post in story.before[notice] for notice in notices)
        if fate == "found" and story.path.state == "completed" and not told:
            if notices:
                misconception = "The notice does not wait for the posting."
                evidence = f'"{notices[0]}" goes out before anyone knows whether "{post}" worked.'
            else:
                misconception = "An invoice is posted, and nobody is told."
                evidence = f'No notification follows "{post}" on this path.'
            yield story.fault(NOTIFIED, misconception, evidence, *notices or [post])
        lost = [notice for notice in notices if story.path.ran[notice] != "done"]
        if post in story.path.undone and lost:
            evidence = f'The invoice was good, yet "{post}" is undone because "{lost[0]}" was lost.'
            yield story.fault(NOTIFIED, "A lost notice undoes the posting.", evidence, post)


def _ending(story: Story) -> Faults:
    state = story.path.state
    if state == "completed" and set(story.postings.values()) <= {"absent"}:
        misconception = "An invoice that was not posted ends as completed."
        yield story.fault(TRUTHFUL, misconception, "Whoever reads that will take it for posted.")
    if story.posted and state not in ("completed", "needs_human"):
        evidence = f'Whoever reads "{state}" will enter the invoice again.{_where_to(story)}'
        if set(story.setbacks[-1:]).intersection(story.did(NOTICE)):
            misconception = "A lost notice makes a posted invoice look unposted."
        else:
            misconception = "A posted invoice ends in a state that says it was not posted."
        yield story.fault(TRUTHFUL, misconception, evidence, *story.setbacks)


def _where_to(story: Story) -> str:
    if not story.setbacks:
        return ""
    name = story.setbacks[-1]
    return f' Where should "{name}.{story.path.ran[name]}" lead?'


def blocked_invoices(stories: Sequence[Story]) -> Faults:
    """Doing nothing breaks no rule above, so each kind of good invoice needs a way through."""
    good = [story for story in stories if _is_good(story)]
    for size in ("small", "large"):
        tried = [s for s in good if s.did(THRESHOLD) and s.is_small == (size == "small")]
        through = [s for s in tried if s.posted and s.path.state == "completed"]
        if not through:
            story = (tried or good or stories)[0]
            misconception = f"A good {size} invoice never ends posted and completed."
            evidence = f"No path takes it through {THRESHOLD} and the posting to that End."
            yield story.fault(FLOWS, misconception, evidence)
        elif size == "small" and all(story.did(APPROVAL) for story in through):
            misconception = "Even a small invoice has to wait for a person."
            evidence = "The branch `small` should reach the posting with no approval."
            yield through[0].fault(FLOWS, misconception, evidence, *through[0].did(APPROVAL))


def _is_good(story: Story) -> bool:
    objections = [name for job, word in OBJECTIONS.items() for name in story.did(job, word)]
    approved = story.did(APPROVAL) == story.did(APPROVAL, "approved")
    return approved and not objections and not story.mishaps
