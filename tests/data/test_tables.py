import csv
import re
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from comnivore.data.cells import check_table
from comnivore.data.dataset import read_columns
from comnivore.errors import InputError

CLEAN = pd.DataFrame(
    {
        "city": ["Köln", "Paris, TX", "None", "Köln", "Bern"],
        "age": [31, 45, 27, 60, 52],
        "income": [1234.5, -20.25, np.nan, 0.125, 7000.0],
        "seen": pd.to_datetime([f"2024-01-{day}" for day in (10, 11, 12, 13, 14)]).as_unit("us"),
        "label": ["007", "7", "NA", "größer", "null"],
    }
)
COMMAS = CLEAN.to_csv(index=False)
HEADER, *LINES = COMMAS.splitlines()
SEMICOLONS = CLEAN.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y")

ENDS = st.sampled_from('a"')


def read_table(path, as_text=()):
    table, _ = read_columns(path, as_text)
    return table.assign(**check_table(table.drop(columns=list(as_text), errors="ignore")))


def assert_clean(path):
    pd.testing.assert_frame_equal(read_table(path, as_text=["label"]), CLEAN)


SAVED_AGAIN = {
    "clean": COMMAS,
    "decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1234,5", "1.234,5").replace("7000,0", "7.000"),
    "thousands commas": COMMAS.replace("1234.5", '"1,234.5"').replace("7000.0", '"7,000"'),
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "windows line ends": COMMAS.replace("\n", "\r\n"),
    "old mac line ends": COMMAS.replace("\n", "\r"),
    "all quoted": CLEAN.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "index": CLEAN.to_csv(),
    "title": "Visits, by city\n\n" + COMMAS,
    "title over semicolons": "Visits, by city\n\n" + SEMICOLONS,
    "padded title": "Visits,,,,\n,,,,\n" + COMMAS,
    "group names": "Who,,Visit,,\n" + COMMAS,
    "separator line": "sep=;\n" + SEMICOLONS,
    "empty rows": "\n".join(["", HEADER, LINES[0], "", ",,,,", "  ", *LINES[1:], ",,,,"]),
    "units": "\n".join([HEADER, ",years,EUR,,", *LINES]),
    "totals": COMMAS + "Total,215,8214.375,,\n",
    "joined files": "\n".join([HEADER, *LINES[:2], HEADER, *LINES[2:]]),
    "trailing separators": COMMAS.replace("\n", ",\n"),
    "spaces": COMMAS.replace(",", ", ").replace(",  TX", ", TX").replace("\n", " \n"),
    "day first": CLEAN.to_csv(index=False, date_format="%d/%m/%Y"),
    "month first": CLEAN.to_csv(index=False, date_format="%m/%d/%y"),
    "month name": CLEAN.to_csv(index=False, date_format="%d %b %Y"),
    "error cell": CLEAN.to_csv(index=False, na_rep="#DIV/0!"),
}


@pytest.mark.parametrize("text", SAVED_AGAIN.values(), ids=SAVED_AGAIN)
def test_a_table_saved_another_way_is_the_same_table(write, text):
    assert_clean(write(text))
    unquoted = re.sub(r'"?Paris, TX"?', "Paris", text)
    expected = CLEAN.replace("Paris, TX", "Paris")
    pd.testing.assert_frame_equal(read_table(write(unquoted), as_text=["label"]), expected)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(write, encoding):
    assert_clean(write(SEMICOLONS, encoding=encoding))


def test_a_file_that_is_not_unicode_gets_a_note(write):
    _, notes = read_columns(write("x,label\n1,“ação” ••••\n", encoding="cp1252"), ())
    assert "save it as UTF-8" in notes[0]


@pytest.mark.parametrize(
    ("word", "encoding"), [("больше", "cp1251"), ("ねこです", "cp932"), ("고양이", "cp949")]
)
def test_another_script_in_an_old_code_page_is_refused_not_garbled(write, word, encoding):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_columns(write(f"x,label\n1,{word}\n", encoding=encoding), ())
    assert read_columns(write("ID, Age ,Site\n1,30,007\n"), ())[1] == []


def test_parquet(tmp_path):
    CLEAN.set_axis([5, 3, 9, 1, 2]).to_parquet(tmp_path / "a.parquet")
    assert_clean(tmp_path / "a.parquet")


def test_a_workbook_with_notes_and_a_title(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.XLSX", engine="openpyxl") as book:
        pd.DataFrame({"Notes": ["Draft"]}).to_excel(book, sheet_name="Notes", index=False)
        CLEAN.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=2)
        book.sheets["Data"]["A1"] = "Visits"
    assert_clean(tmp_path / "a.XLSX")


def test_a_workbook_spells_cells_as_it_shows_them(tmp_path):
    book = openpyxl.Workbook()
    for row in (["label", "day"], [7, date(2024, 1, 2)], [7.0, date(2024, 1, 3)]):
        book.active.append(row)
    book.active["A2"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    table = read_table(tmp_path / "a.xlsx", as_text=["label", "day"])
    assert table.to_numpy().tolist() == [["007", "2024-01-02"], ["7", "2024-01-03"]]
    book.copy_worksheet(book.active)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="same columns on the sheets"):
        read_table(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('text\nfine; so\n"a, b"\n""\nnull\n', ["fine; so", "a, b", "", "null"]),
        ('Text\nyes, and no\n"So" it goes\n', ["yes, and no", '"So" it goes']),
        ('text\tlabel\n"Great film\ta\n"So" bad, sad\tb\n', ['"Great film', '"So" bad, sad']),
        ("Reviews, May\ntext,label\none,a\n", ["one"]),
        ("Reviews\n\ntext\none\n", ["one"]),
        (",text\n0,one\n1,\n", ["one", ""]),
        ("text;label\none, two;a\nthree, four;b\n", ["one, two", "three, four"]),
    ],
)
def test_texts_keep_their_punctuation(write, text, expected):
    assert read_table(write(text), as_text=["text"]).iloc[:, 0].fillna("").tolist() == expected


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(
    st.lists(st.tuples(ENDS, st.text("a ,;\t\"|'\n", max_size=10), ENDS).map("".join), min_size=1),
    st.sampled_from(",;\t"),
)
def test_any_texts_survive_a_round_trip(write, texts, separator):
    saved = pd.DataFrame({"text": texts, "label": "x"}).to_csv(index=False, sep=separator)
    read = read_table(write(saved))["text"]
    assert [text.split() for text in read] == [text.split() for text in texts]


def test_a_comma_in_every_name_and_number_is_no_separator(write):
    table = read_table(write("Weight, kg;Height, m\n" + "70,5;1,8\n" * 12))
    assert table.iloc[0].to_dict() == {"Weight, kg": 70.5, "Height, m": 1.8}


def test_a_named_column_of_numbers_follows_the_files_decimal_mark(write):
    table = read_table(write("x;price\n0,5;1.234\n1;2,125\n"), as_text=["price"])
    assert table["price"].tolist() == ["1234", "2.125"]


def test_slips_in_a_category_are_one_category(write):
    table = read_table(write("city,x\nK\u00f6ln,1\nKo\u0308ln,2\nK\u00d6LN.,3\n"))
    assert table["city"].tolist() == ["K\u00f6ln"] * 3


def test_years_may_name_columns(write):
    assert list(read_table(write("2020,2021\n5,3\n"))) == ["2020", "2021"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "header but no rows"),
        ("5.1,3.5,1.4,setosa\n4.9,3.0,1.4,setosa\n", "no header"),
        ("a,a\n1,2\n", "two columns named 'a'"),
        ("a,b\n1,2\n1,2,3\n", "line 3: the row has 3 cells"),
        ("a;b;c\n1;2;3\n1;2\n", "line 3: the row has 2 cells"),
        ('a,b\n1,"open\n2,x\n', "line 2: a cell opens with a quotation mark"),
        ("a;b\n1.234;1\n12;2\n", "'a' has '1.234' in row 1.*thousands"),
        ("a,b\n01/02/2024,1\n03/04/2024,2\n", "'01/02/2024' in row 1.*day or the month"),
        (
            "a,b\n" + "".join(f"2024-01-{n},1\n" for n in range(10, 30)) + "May,1\n",
            "'May' in row 21",
        ),
        ("a,b\n1,-inf\n", "'b' is infinite in row 1"),
        ("a,b\n" + "".join(f"{n},1\n" for n in range(20)) + "1O,1\n", "'1O' in row 21"),
        ("a,b\n" + "".join(f"{n} kg,1\n" for n in range(20)) + "9 lb,1\n", "mixes units"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(write, text, message):
    with pytest.raises(InputError, match=message):
        read_table(write(text))


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet", "a.xls"])
def test_a_file_of_another_kind_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(bytes(range(256)) * 4)
    with pytest.raises(InputError, match=name):
        read_table(tmp_path / name)
