"""Work goes to its owner, or to nobody."""

import hashlib
import json
import random

import pytest

from course_lib.grading.intake.write_submission import digest, receipts_of
from tests.grading.intake.desk import FIRST, OTHER, SECOND, notebook

MOODLE = "{}_{}_assignsubmission_file/a.ipynb".format
NAMESAKES = "First name,Last name,Email\nAnn,Lee,al1@x.edu\nAnn,Lee,al2@x.edu\nBo,Wu,bw@x.edu\n"
TEAMS = "id,name,lms_user_id,group\nal,Ann Lee,1815,Team 1\nbw,Bo Wu,1816,Team 1\n" + (
    "cn,Cy Ng,1817,Team 2\ndo,Di Oh,1818,Team 2\n"
)
FILES = ["a1.ipynb", "graphs_2027-01-03-17-45-09_final.ipynb", "20231234_2_a.ipynb", "a_1_2_b.txt"]
NAMES = {
    "canvas": lambda p: (
        f"{p['last']}{p['first']}_{p['late']}{p['n']}_9{p['n']}_{p['file']}".lower()
    ),
    "moodle": lambda p: f"{p['first']} {p['last']}_7{p['n']}_assignsubmission_file/{p['file']}",
    "surname first": lambda p: f"{p['last']} {p['first']}_7{p['n']}_assignsubmission_file_a.ipynb",
    "blackboard": lambda p: f"HW_1_2_{p['id']}_attempt_2027-01-03-17-45-09_{p['file']}",
    "folders": lambda p: f"{p['id'].upper()}/{p['file']}",
    "named folders": lambda p: f"{p['last']}, {p['first']}/{p['file']}",
}


@pytest.mark.parametrize("layout", NAMES)
@pytest.mark.parametrize("seed", range(2))
def test_a_generated_class(desk, layout, seed):
    """Each notebook names its owner. Three who hand in are not on the roster."""
    chance = random.Random(f"{layout} {seed}")
    names = [(a, b) for a in ("Zoë", "Ann", "Mary Ann", "明") for b in ("Lee", "Núñez", "O'Hara")]
    people = [
        {"first": first, "last": last, "n": n, "id": chance.choice(["s_{}", "U{}", "{}"]).format(n)}
        | {"file": chance.choice(FILES), "late": chance.choice(["", "LATE_"])}
        for n, (first, last) in enumerate(chance.sample(names, 10), 1815)
    ]
    desk.roster(
        "id,first_name,last_name\n" + "".join(map("{id},{first},{last}\n".format_map, people[3:]))
    )
    work = {each["id"]: notebook(f"return {each['id']!r}") for each in people[:-1]}
    desk.collect({NAMES[layout](each): work[each["id"]] for each in people[:-1]})
    assert desk.work() == {each["id"]: work[each["id"]] for each in people[3:-1]}
    assert ["is not in roster.csv" in note for note in desk.unclaimed()] == [True] * 3
    assert set(desk.names()) == {each["id"] for each in people[3:]}


@pytest.mark.parametrize(
    ("name", "student"),
    [
        ("leeann_1815_90210_graphs_2027-01-03-17-45-09_x.ipynb", "leeann_1815"),
        ("Team_1_1815_90210_a.ipynb", "team_1_1815"),
        ("team_1_LATE_1815_90210_a.ipynb", "team_1_1815"),
        ("HW_1_20231234_attempt_2027-01-03-17-45-09_a.ipynb", "20231234"),
        ("Participante_71_assignsubmission_file/a.ipynb", "participant_71"),
    ],
)
def test_a_name_with_two_readings_and_no_roster(desk, name, student):
    assert desk.collect({name: FIRST}).students == [student]


def test_a_number_that_only_looks_like_an_account_is_no_match(desk):
    desk.roster("id,name\n15,Bo Wu\n16,Ann Lee\n")
    desk.collect({"leeann_15_902_a.ipynb": FIRST})
    assert desk.work() == {"16": FIRST}


@pytest.mark.parametrize("whole_folder", [False, True])
def test_a_match_is_remembered(desk, whole_folder):
    desk.roster("id,name\nrw,Robert Wu\nal,Ann Lee\n")
    desk.collect({MOODLE("Bobert Wu", 1): FIRST})
    [note] = desk.unclaimed()
    assert "Nearest: rw (Robert Wu)" in note and "delete" not in note
    if whole_folder:
        [held] = desk.root.glob("grades/unclaimed/a1_graphs/*")
        (desk.root / "submitted/rw").mkdir(parents=True)
        held.rename(desk.root / "submitted/rw/a1_graphs")
    else:
        desk.claim(FIRST, "rw")
    assert desk.collect({MOODLE("Bobert Wu", 9): OTHER}, assignment="a2_scheduling").students == [
        "rw"
    ]
    desk.collect({MOODLE("Bobert Wu", 1): SECOND})
    assert desk.work() == {"rw": SECOND} and desk.unclaimed() == []


def test_a_claim_among_namesakes_says_nothing_about_the_next_assignment(desk, tmp_path):
    desk.roster(NAMESAKES)
    desk.collect({MOODLE("Ann Lee", 1): FIRST})
    assert "could be al1 or al2" in desk.unclaimed()[0] and "--sheet" in desk.unclaimed()[0]
    desk.claim(FIRST, "al1")
    desk.collect({MOODLE("Ann Lee", 1): SECOND})
    assert desk.work() == {"al1": SECOND}
    later = {MOODLE("Ann Lee", 8): OTHER}
    assert desk.collect(later, assignment="a2_scheduling").students == []
    (sheet := tmp_path / "worksheet.csv").write_text(
        "Identifier,Name,Email\nParticipant 8,Ann Lee,al2@x.edu\nParticipant 9,Ann Lee,al1@x.edu"
    )
    assert desk.collect(later, assignment="a2_scheduling", sheet=sheet).students == ["al2"]
    assert not list(desk.root.glob("grades/unclaimed/a2_scheduling/*"))


def test_the_worksheet_corrects_a_wrong_claim(desk, tmp_path):
    desk.roster(NAMESAKES)
    desk.collect({MOODLE("Ann Lee", 1): FIRST})
    desk.claim(FIRST, "al1")
    (sheet := tmp_path / "worksheet.csv").write_text("Identifier,Email\nParticipant 1,al2@x.edu")
    desk.collect({MOODLE("Ann Lee", 1): FIRST}, sheet=sheet)
    assert desk.work() == {"al2": FIRST}


def test_work_that_version_0_1_0_set_aside_is_not_asked_about_again(desk):
    desk.roster(NAMESAKES)
    sender = "Sender(label='Ann Lee', account='', seat='1', name='Ann Lee')"
    name = f"ann_lee-{hashlib.sha256(sender.encode()).hexdigest()[:6]}"
    (held := desk.root / "grades/unclaimed/a1_graphs" / name).mkdir(parents=True)
    label = {"digest": digest({"a1_graphs.ipynb": FIRST}), "could_be": ["al1"], "doubt": "Who?"}
    (held / ".doubt.json").write_text(json.dumps(label))
    (held / "a1_graphs.ipynb").write_bytes(FIRST)
    assert desk.unclaimed()[0].startswith("Who?")
    desk.claim(FIRST, "al2")
    desk.collect({MOODLE("Ann Lee", 1): FIRST})
    assert desk.unclaimed() == [] and desk.work() == {"al2": FIRST}


@pytest.mark.parametrize(
    "names",
    [
        ["team_1_1816_90210_a.ipynb", "team2_LATE_1817_90211_a.ipynb"],
        [MOODLE("Team 1", 5), MOODLE("Team 2", 6)],
        ["Team 1/a.ipynb", "do/a.ipynb"],
        ["leeann_1815_90210_a.ipynb", "ohdi_1818_90211_a.ipynb"],
    ],
)
def test_each_member_gets_the_work_of_the_group(desk, names):
    desk.roster(TEAMS)
    desk.collect(dict(zip(names, [FIRST, SECOND], strict=True)))
    assert desk.work() == {"al": FIRST, "bw": FIRST, "cn": SECOND, "do": SECOND}
    assert receipts_of(desk.course.coursedir, "a1_graphs")["al"].shared_with == ["bw"]


def test_a_group_that_the_roster_lacks_is_pointed_out(desk):
    desk.roster(TEAMS.replace("group", "notes"))
    [hint] = desk.collect({"team1_1815_90210_a": FIRST, "ngcy_1817_90211_a": FIRST}).problems
    assert hint.startswith('al: Canvas names this work "team1"')


def test_groups_share_nothing_in_an_individual_assignment(desk):
    desk.roster(TEAMS + "ed,Ed Po,1819,Team 1\n")
    desk.collect({"al/a.ipynb": FIRST})  # too early to tell
    desk.collect({"al/a.ipynb": FIRST, "bw/a.ipynb": SECOND, "cn/a.ipynb": FIRST})
    assert desk.work() == {"al": FIRST, "bw": SECOND, "cn": FIRST}


def test_gradescope_lists_a_group_itself(desk):
    desk.roster(NAMESAKES)
    people = "".join(f"  - :name: Ann Lee\n    :email: {each}@x.edu\n" for each in ("al2", "AL1"))
    listed = f"submission_7:\n  :submitters:\n{people}".encode()
    entries = {"submission_7/a.ipynb": FIRST, "submission_8/a.ipynb": SECOND}
    desk.collect(entries | {"submission_metadata.yml": listed})
    assert desk.work() == {"al1": FIRST, "al2": FIRST}
    assert '"submission_8" is not in roster.csv' in desk.unclaimed()[0]
    assert receipts_of(desk.course.coursedir, "a1_graphs")["al1"].shared_with == ["al2"]


def test_a_loose_notebook_may_be_called_after_its_student(desk):
    desk.roster(NAMESAKES)
    desk.collect({"al1.ipynb": FIRST, "Bo Wu.ipynb": SECOND, "a1_graphs.ipynb": FIRST})
    assert desk.work() == {"al1": FIRST, "bw": SECOND} and len(desk.unclaimed()) == 1


@pytest.mark.parametrize("name", [MOODLE("Ann Lee", 71), "leeann_1815_90210_a.ipynb"])
def test_a_wrong_match_is_put_right_by_moving_the_work_on(desk, name):
    desk.roster(NAMESAKES)
    desk.collect({name: FIRST})
    desk.claim(FIRST, "al1")
    desk.collect({name: FIRST})
    (desk.root / "submitted/al2").mkdir()
    (desk.root / "submitted/al1/a1_graphs").rename(desk.root / "submitted/al2/a1_graphs")
    desk.collect({name: OTHER}, assignment="a2_scheduling")
    desk.collect({name: SECOND})
    assert desk.work() == {"al2": SECOND} and desk.work("a2_scheduling") == {"al2": OTHER}


def test_canvas_names_that_look_like_a_pseudonym_or_a_group(desk):
    desk.roster("id,name,lms_user_id\nan,Anon,1815\nso,Siobhán Øst,1816\nxw,小明 王,1817")
    names = {"an": "anon_1815", "so": "stsiobhn_1816", "xw": "_1817"}
    intake = desk.collect({f"{name}_90210_a.ipynb": FIRST for name in names.values()})
    assert intake.students == list(names) and not intake.problems


def test_whoever_leaves_the_roster_is_not_their_own_former_id(desk):
    desk.roster(NAMESAKES)
    desk.collect(download := {MOODLE("Ann Lee", 71): FIRST})
    desk.claim(FIRST, "al1")
    desk.roster(NAMESAKES.replace("Ann,Lee,al1@x.edu\n", ""))
    assert desk.collect(download).students == ["al1"]
    assert not receipts_of(desk.course.coursedir, "a1_graphs")["al1"].formerly
