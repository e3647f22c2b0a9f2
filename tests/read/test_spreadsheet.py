from datetime import date

import pytest

from tests.read.test_issues import read
from triage.errors import InputError
from triage.issue import Issue

ISSUES = [Issue(1205, "Données", 'a, "b"\nc', ("module: nn", "bug")), Issue(7, "Two")]
CSV = 'number,title,body,labels\n1205,Données,"a, ""b""\nc","module: nn, bug"\n7,Two,,\n'


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        ("\ufeff" + CSV).replace("\n", "\r\n"),
        CSV.encode("utf-16"),
        'sep=;\nOur issues;;;\n;;;\n Issue Number ;TITLE;Description;Labels;Notes\n1.205;Données;"a, ""b""\nc";'
        '"module: nn;bug";x\n;;;\n#7;Two\n',
        'title\tlabels\tbody\tnumber\nDonnées\t["module: nn", "bug"]\t"a, ""b""\nc"\t1205.0\nTwo\t[]\t\t7',
        CSV.replace("module: nn, bug", "['module: nn', 'bug']"),
    ],
)
@pytest.mark.parametrize("name", ["issues.csv", "issues"])
def test_csv_as_people_save_it_gives_the_same_issues(tmp_path, content, name):
    assert read(tmp_path, content, name) == ISSUES


@pytest.mark.parametrize("day", ["2026-01-31T10:00:00Z", "31/01/2026", "1/31/2026 10:00", "31.01.2026", "Jan 31, 2026"])
def test_dates_that_can_be_read_in_one_way(tmp_path, day):
    assert read(tmp_path, f'title,created at\nA,"{day}"', "a.csv")[0].created_at.date() == date(2026, 1, 31)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('1,"A title","A body"\n', "no row that names the columns"),
        (CSV + '8,Three,"cut\nshort', "line 5: the row is cut short"),
        ("number,title\n1,Hello, world\n", "line 2 has more cells"),
        ("number,title\n1,\n", "line 2 has no title"),
        ("title,created_at\nA,01/02/2026\n", "line 2: '01/02/2026' is not a date that can be read in only one way"),
    ],
)
def test_a_bad_row_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, "issues.txt")


def test_a_markdown_title_with_commas_is_no_header(tmp_path):
    assert read(tmp_path, "Title, axes and legend overlap\n\nSee.", "a.md")[0].body == "See."
