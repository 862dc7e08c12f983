"""The rules that an invoice design must keep on every path."""

from collections.abc import Sequence

from course_lib.checks import Faults
from course_lib.checks.a8_invoice_design.design import jobs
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
    for post in story.did(jobs.POSTING):
        for job in jobs.OBJECTIONS:
            yield from _gate(story, post, job)
        yield from _unread_fields(story, post)
    yield from _doubts(story)
    if story.path.stalled:
        why = "Nothing more can run. Look for a join that waits for a node that was skipped."
        yield story.fault(FINISHES, "On one path the invoice reaches no End.", why)
    else:
        yield from _notice(story)
        yield from _ending(story)


def _gate(story: Story, post: str, job: str) -> Faults:
    """The posting waits for a yes from each check, and from a person unless the amount is small."""
    before, no, human = story.before[post], jobs.OBJECTIONS[job], job == jobs.APPROVAL
    objectors = [name for name in story.did(job, no) if not _read_again(story, job, name)]
    excused = human and story.is_small and before.issuperset(story.did(jobs.THRESHOLD))
    late = [name for name in story.did(job) if post in story.before[name]]
    if racing := [name for name in story.did(job) if name not in [*before, *late]]:
        mistake = f"Posting does not wait for {job}."
        why = f'On this path no chain of arrows leads from "{racing[0]}" to "{post}". If '
        why += f'"{racing[0]}" is slow, its objection comes when the invoice is in the accounts.'
    elif ignored := sorted(before.intersection(objectors)):
        found = "a person rejected" if human else f"is found to be {no}"
        mistake = f"An invoice that {found} is posted all the same."
        why = f'"{ignored[0]}" ends as "{no}", and "{post}" runs.'
    elif excused or before.intersection(story.passed(job)):
        return
    elif silent := sorted(before.intersection(story.silent(job))):
        unheard = "A check that gave no answer is taken for one that passed."
        mistake = "An approver's silence is taken for a yes." if human else unheard
        why = f'"{silent[0]}" ends as "{story.path.ran[silent[0]]}", and "{post}" runs.'
    elif late:
        mistake = f"Posting comes before {job}."
        why = f'An objection is too late once "{post}" has changed the accounts.'
    elif human:
        mistake = "An invoice that may be large is posted with nobody's approval."
        why = f'"{post}" waits neither for the branch "small" nor for an approval.'
    else:
        mistake = f"One way to the posting skips {job}."
        why = f'"{post}" runs, and nothing has ruled out "{no}".'
    yield story.fault(APPROVED if human else CHECKED, mistake, why, post, *story.staff[job])


def _read_again(story: Story, job: str, objector: str) -> bool:
    """Whether another reading of the document has replaced the one that was objected to."""
    readers = story.passed(jobs.PARSING)
    if job == jobs.PARSING:
        return any(reader not in story.before[objector] for reader in readers)
    return job == jobs.VALIDATION and any(objector in story.before[reader] for reader in readers)


def _unread_fields(story: Story, post: str) -> Faults:
    readers = [name for name in story.passed(jobs.PARSING) if name in story.before[post]]
    for job in (jobs.VALIDATION, jobs.DUPLICATES, jobs.THRESHOLD):
        users = story.did(job)
        unread = [r for r in readers if not any(r in story.before[user] for user in users)]
        afresh = [r for r in unread if story.before[r].intersection(readers)]
        if users and afresh and job != jobs.VALIDATION:
            mistake = f"{job.capitalize()} relies on a reading that has been replaced."
            why = f'"{users[0]}" has not seen the fields that "{afresh[0]}" reads afresh.'
            yield story.fault(CHECKED, mistake, why, users[0], afresh[0])
        elif users and unread and (job == jobs.VALIDATION or unread == readers):
            mistake = f"{job.capitalize()} does not wait for parsing."
            why = f'"{users[0]}" needs the fields that "{unread[0]}" reads from the document.'
            yield story.fault(CHECKED, mistake, why, users[0], unread[0])


def _doubts(story: Story) -> Faults:
    made = [post for post, fate in story.postings.items() if fate != "absent"]
    doubts = [post for post, fate in story.postings.items() if fate == "unknown"]
    if len(made) > 1:
        did = "got no answer, but may have gone through" if made[0] in doubts else "has posted it"
        why = f'"{made[0]}" {did}, and "{made[1]}" posts it too.'
        yield story.fault(CAREFUL, "One invoice can be posted twice.", why, *made)
    elif doubts and story.path.state != "needs_human":
        guess = "a success" if story.path.state == "completed" else "proof that nothing was posted"
        mistake = f"A timeout of the accounts system is taken for {guess}."
        why = f'"{doubts[0]}" may or may not have posted the invoice, and '
        why += f'no later node on this path ends as "found" or "absent".{_where_to(story)}'
        yield story.fault(CAREFUL, mistake, why, *doubts)


def _notice(story: Story) -> Faults:
    notices = story.did(jobs.NOTICE)
    lost = [notice for notice in notices if story.path.ran[notice] != "done"]
    for post, fate in story.postings.items():
        completed = fate == "found" and story.path.state == "completed"
        if completed and not notices:
            why = f'No notification follows "{post}" on this path.'
            yield story.fault(NOTIFIED, "An invoice is posted, and nobody is told.", why, post)
        elif completed and not any(post in story.before[notice] for notice in notices):
            why = f'"{notices[0]}" goes out before anyone knows whether "{post}" worked.'
            yield story.fault(NOTIFIED, "The notice does not wait for the posting.", why, *notices)
        elif lost and post in story.path.undone:
            why = f'The invoice was good, yet "{post}" is undone because "{lost[0]}" was lost.'
            yield story.fault(NOTIFIED, "A lost notice undoes the posting.", why, post)


def _ending(story: Story) -> Faults:
    state = story.path.state
    if state == "completed" and set(story.postings.values()) <= {"absent"}:
        why = "Whoever reads that will take it for posted."
        yield story.fault(TRUTHFUL, "An invoice that was not posted ends as completed.", why)
    if story.posted and state not in ("completed", "needs_human"):
        mistake = "A posted invoice ends in a state that says it was not posted."
        if story.setbacks and story.setbacks[-1] in story.did(jobs.NOTICE):
            mistake = "A lost notice makes a posted invoice look unposted."
        why = f'Whoever reads "{state}" will enter the invoice again.{_where_to(story)}'
        yield story.fault(TRUTHFUL, mistake, why, *story.setbacks)


def _where_to(story: Story) -> str:
    last = story.setbacks[-1:]
    return "".join(f' Where should "{name}.{story.path.ran[name]}" lead?' for name in last)


def blocked_invoices(stories: Sequence[Story]) -> Faults:
    """Doing nothing breaks no rule above, so each kind of good invoice needs a way through."""
    good = [story for story in stories if story.is_good]
    for size in ("small", "large"):
        tried = [s for s in good if s.did(jobs.THRESHOLD) and s.is_small == (size == "small")]
        through = [s for s in tried if s.posted and s.path.state == "completed"]
        if not through:
            mistake = f"A good {size} invoice never ends posted and completed."
            why = f"No path takes it through {jobs.THRESHOLD} and the posting to that End."
            yield (tried or good or stories)[0].fault(FLOWS, mistake, why)
        elif size == "small" and all(story.did(jobs.APPROVAL) for story in through):
            mistake = "Even a small invoice has to wait for a person."
            why = "The branch `small` should reach the posting with no approval."
            yield through[0].fault(FLOWS, mistake, why, *through[0].did(jobs.APPROVAL))
