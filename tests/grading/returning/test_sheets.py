import pytest

from course_lib.grading.course import CourseError
from course_lib.grading.returning.sheets import read_sheet


def sheet_of(tmp_path, text, column=None):
    (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
    return read_sheet(tmp_path / "sheet.csv", "a1_graphs", column)


def canvas(titles):
    return f"Student,ID,Section,{titles},Current Score\nAnn Lee,1815,A\n"


@pytest.mark.parametrize(
    ("titles", "column", "chosen"),
    [
        ("A10 Engine (1),A1: Graphs (2)", None, "A1: Graphs (2)"),
        ("Quiz (1),Task graphs (2),a2 More graphs (3)", None, "Task graphs (2)"),
        ("Homework 1 (7)", None, "Homework 1 (7)"),
        ("Homework 1 (7),Homework 10 (8)", "homework 1", "Homework 1 (7)"),
        ("Graphs (7),Graphs (8)", "8", "Graphs (8)"),
        ("Graphs (7),Graphs (8)", "Graphs (7)", "Graphs (7)"),
    ],
)
def test_the_column_is_found(tmp_path, titles, column, chosen):
    assert sheet_of(tmp_path, canvas(titles), column).title == chosen


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (canvas("Graphs (7),Graphs (8)"), "Several columns.*--column"),
        (canvas("Quiz (7),Essay (8)"), r'No column.*"Quiz \(7\)", "Essay \(8\)"'),
        (canvas("a2_scheduling (7)"), "No column"),
        (canvas("Notes"), "has no assignment"),
        ("id,name\nal,Ann Lee", "not a sheet that a platform takes back"),
        ("Identifier,Full name\nParticipant 1,Ann Lee", "lacks the grade"),
        ('Identifier,Grade,Scale,Last modified (grade)\nParticipant 1,,"Fail\nPass",-', "a scale"),
    ],
)
def test_no_column_is_guessed(tmp_path, text, message):
    with pytest.raises(CourseError, match=message):
        sheet_of(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "maximum", "written"),
    [
        (
            "lastname\tfirstname\tid\tsection\tGraphs (7)\n\t\t\t\t1,000.00\nLee\tAnn\t15\tA\t\n",
            1000,
            'Student,ID,Section,Graphs (7)\n"Lee, Ann",15,A,87.5\n',
        ),
        (
            "Student;ID;Section;Graphs (7)\n\nLee, Ann;15;A;80\n",
            None,
            "Student;ID;Section;Graphs (7)\nLee, Ann;15;A;87,5\n",
        ),
        (
            "Grade,Identifier,Last modified (grade),Feedback comments\n\n,Participant 4,-,Hi\n",
            None,
            "Grade,Identifier,Last modified (grade)\n87.5,Participant 4,-\n",
        ),
        (
            "Username;Graphs [Total Pts: 90 Score] |4;Feedback to Learner\n\nal;80.00;Hi\n",
            90,
            '"Username","Graphs [Total Pts: 90 Score] |4"\n"al","87.5"\n',
        ),
        (
            "Maks;ID;Karakter;Endret (karakter)\n\n90,00;Deltaker 4;;-\n;Sum;;\n",
            90,
            "Maks;ID;Karakter;Endret (karakter)\n90,00;Deltaker 4;87,5;-\n",
        ),
    ],
)
def test_a_sheet_is_written_in_a_form_that_its_platform_takes(tmp_path, text, maximum, written):
    sheet = sheet_of(tmp_path, text)
    assert sheet.maximum == maximum
    assert sheet.write(tmp_path / "out", {3: 87.5}).read_text("utf-8") == written
