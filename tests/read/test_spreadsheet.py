from datetime import date

import pytest

from tests.read.test_issues import read
from triage.issue import Issue
from triage.support.errors import InputError

ISSUES = [Issue(1205, "Données", 'a, "b"\nc', ("module: nn", "bug")), Issue(7, "Two")]
CSV = 'number,title,body,labels\n1205,Données,"a, ""b""\nc","module: nn, bug"\n7,Two,,\n'


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        ("\ufeff" + CSV).replace("\n", "\r\n"),
        CSV.encode("utf-16"),
        CSV.replace("module: nn", "module:\xa0nn"),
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


@pytest.mark.parametrize(
    ("title", "encoding"),
    [("Données – l’été", "cp1252"), ("Ошибка при загрузке модели", "cp1251"), ("加载模型时出现错误", "gbk")],
)
def test_excels_default_csv_is_read_in_its_code_page(tmp_path, title, encoding):
    content = "title;body\r\n" + "Plain;words\r\n" * 20_000 * (encoding == "cp1252") + f"{title};{title}\r\n"
    assert read(tmp_path, content.encode(encoding), "a.csv")[-1].title == title


def test_a_trackers_own_columns_are_read(tmp_path):
    rows = "ID,Summary,Status,locked,Labels,Labels,Comments\nGH-12,A,Done,TRUE,a,b,3\n13,B,Open,FALSE,,,0\n"
    assert read(tmp_path, rows, "a.csv") == [
        Issue(12, "A", labels=("a", "b"), closed=True, locked=True),
        Issue(13, "B"),
    ]


@pytest.mark.parametrize(
    ("day", "meant"), [("2026-02-01", 1), ("01.02.2026", 1), ("2/2/26", 2), ("1 Feb 2026 9:00 EST", 1)]
)
def test_a_day_is_not_taken_for_a_month(tmp_path, day, meant):
    assert read(tmp_path, f"title,created\nA,{day}", "a.csv")[0].created_at.date() == date(2026, 2, meant)


@pytest.mark.parametrize("day", ["31 Jan", "2026", "46053", "soon"])
def test_half_a_date_is_refused(tmp_path, day):
    with pytest.raises(InputError, match="not a date"):
        read(tmp_path, f"title,created\nA,{day}", "a.csv")
