"""The ways that one invoice can go through a design, and what each of them amounts to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from course_lib.checks import Fault
from course_lib.checks.a8_invoice_design.design import jobs
from course_lib.checks.authoring.workflows import upstream
from course_lib.plots import plot_path
from course_lib.workflow import End, Rehearsal, Workflow, rehearse

FATES = {"done": "found", "unknown": "unknown", "exhausted": "unknown"}  # by a posting's outcome


def in_words(path: Rehearsal) -> str:
    """The path in a line, as in `match, currency (home), transfer. Ending: completed.`"""
    nodes = [name if way == "done" else f"{name} ({way})" for name, way in path.ran.items()]
    ending = "No End is reached" if path.stalled else f"Ending: {path.state}"
    return f"What runs: {', '.join(nodes)}. {ending}."


@dataclass(frozen=True)
class Story:
    """One path through a design."""

    design: Workflow
    staff: Mapping[str, list[str]]
    path: Rehearsal

    def did(self, job: str, outcome: str | None = None) -> list[str]:
        """The nodes that did this job on this path; if an outcome is given, with that outcome."""
        ran, staff = self.path.ran, self.staff[job]
        return [name for name in ran if name in staff and outcome in (None, ran[name])]

    def silent(self, job: str) -> list[str]:
        """The nodes that were to make this check or give this approval, and gave no answer."""
        gave_up = self.did(job, "expired" if job == jobs.APPROVAL else "exhausted")
        return [name for name in self.did(job) if name in gave_up or name in self.mishaps]

    def passed(self, job: str) -> list[str]:
        """Those that gave an answer, and had no objection."""
        stopped = [*self.did(job, jobs.OBJECTIONS[job]), *self.silent(job)]
        return [name for name in self.did(job) if name not in stopped]

    @cached_property
    def mishaps(self) -> list[str]:
        return [name for name, way in self.path.ran.items() if way in self.design[name].mishaps]

    @cached_property
    def before(self) -> dict[str, set[str]]:
        """What each node waited for. To have been quicker on this run is not enough."""
        return upstream(self.design, self.path.ran)

    def is_routed(self, names: list[str]) -> bool:
        """Whether the design has an arrow from the outcome that each of these nodes had."""
        return all((name, self.path.ran[name]) in self.design.routed for name in names)

    @cached_property
    def postings(self) -> dict[str, str]:
        """Each attempt to post, as "found" in accounts, "absent" from them or "unknown"."""
        ran, fates = self.path.ran, {}
        for post in self.did(jobs.POSTING):
            later = (way for name, way in ran.items() if post in self.before[name])
            reports = (way for way in later if way in ("found", "absent"))
            fate = next(reports, FATES.get(ran[post], "absent"))
            fates[post] = "absent" if post in self.path.undone else fate
        return fates

    @property
    def setbacks(self) -> list[str]:
        """The nodes that had a mishap, other than the posting itself."""
        return [name for name in self.mishaps if name not in self.staff[jobs.POSTING]]

    @property
    def posted(self) -> bool:
        return "found" in self.postings.values()

    @property
    def is_small(self) -> bool:
        return {self.path.ran[name] for name in self.did(jobs.THRESHOLD)} == {"small"}

    @property
    def is_good(self) -> bool:
        objections = [name for job, no in jobs.OBJECTIONS.items() for name in self.did(job, no)]
        return not (objections or self.silent(jobs.APPROVAL) or self.mishaps)

    def fault(self, criterion: str, mistake: str, why: str, *marked: str) -> Fault:
        """A fault with this path told and drawn."""
        picture = partial(plot_path, self.design, self.path, marked=marked)
        return Fault(mistake, f"{why}\n{in_words(self.path)}", criterion, picture)


def stories(design: Workflow) -> Iterator[Story]:
    """Every outcome, every mishap with a route, and those that could make an ending untrue.

    `every_path` with mishaps would also let each step before the posting fail, which does no
    harm, and which triples the paths for each step that runs in parallel.
    """
    staff = jobs.staff(design)
    hasty = _only_towards(design, staff[jobs.POSTING])
    waiting: list[dict[str, str]] = [{}]
    for given in waiting:
        story = Story(design, staff, rehearse(design, given))
        if not story.did(jobs.POSTING) and story.is_routed(story.mishaps):
            story = _if_posting_is_quick(story, hasty, given)
        yield story
        so_far = dict(given)
        for name, outcome in story.path.ran.items():
            if name not in given:
                node, may_fail = design[name], _may_fail(story, name)
                mishaps = [way for way in node.mishaps if may_fail or (name, way) in design.routed]
                ways = [way for way in (*node.outcomes, *mishaps) if way != outcome]
                waiting += [so_far | {name: way} for way in ways]
                so_far[name] = outcome


def _may_fail(story: Story, name: str) -> bool:
    """The posting may, and with it one other node: a notice, or one that follows the posting.

    A mishap that has a route is followed anyway, so it does not count as that one.
    """
    posts = set(story.staff[jobs.POSTING])
    exposed = name in story.staff[jobs.NOTICE] or not posts.isdisjoint(story.before[name])
    return name in posts or (exposed and story.is_routed(story.setbacks))


def _if_posting_is_quick(story: Story, hasty: Workflow, given: Mapping[str, str]) -> Story:
    """In a rehearsal all steps take equally long, so an End may stop the posting by luck."""
    ran = rehearse(hasty, {name: way for name, way in given.items() if name in hasty}).ran
    quick = replace(story, path=story.path._replace(ran=story.path.ran | ran))
    return quick if quick.did(jobs.POSTING) else story


def _only_towards(design: Workflow, posts: list[str]) -> Workflow:
    """The design as it is while every node that the posting does not wait for is still busy."""
    before = upstream(design, design.by_name)
    kept = set(posts).union(*(before[post] for post in posts))
    nodes = [node for node in design.nodes if node.name in kept]
    for end in (node for node in design.nodes if isinstance(node, End)):
        ways = [way for way in end.after_any if way.split(".")[0] in kept]
        if (ways or not end.after_any) and all(way.split(".")[0] in kept for way in end.after):
            nodes.append(replace(end, after_any=ways))
    return replace(design, nodes=nodes)
