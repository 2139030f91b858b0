"""One table, in each format and with each fault that used to lose or invent rows."""

import zipfile

import openpyxl
import pandas as pd
import pytest

from comnivore.data.dataset import read_columns
from comnivore.errors import InputError

TABLE = pd.DataFrame(
    {
        "width": [row + 0.25 for row in range(12)],
        "soil": ["clay", "sand", "loam"] * 4,
        "label": ["fern", "moss"] * 6,
    }
)
CSV = TABLE.to_csv(index=False)
HEADER, BODY = CSV.split("\n", 1)
ARFF = "@relation r\n@attribute width real\n@attribute soil {clay,sand,loam}\n"
ARFF += "@attribute label {fern,moss}\n@data\n" + BODY
R = "\n".join(
    ['"width" "soil" "label"', *(f'"{n + 1}" {w} "{s}" "{y}"' for n, w, s, y in TABLE.itertuples())]
)


def parts(path):
    path.mkdir()
    (path / "_SUCCESS").touch()
    TABLE[:5].to_parquet(path / "part-0.parquet")
    TABLE[5:].to_parquet(path / "part-1.parquet")


def as_csv(path, **how):
    TABLE.to_csv(path, index=False, **how)


def as_json_lines(path):
    TABLE.to_json(path, orient="records", lines=True)


WRITERS = {
    **dict.fromkeys(["a.csv.gz", "a.csv.bz2", "a.csv.xz", "a.csv.zip"], as_csv),
    **dict.fromkeys(["a.jsonl", "a.jsonl.gz"], as_json_lines),
    "a.dta": lambda path: TABLE.to_stata(path, write_index=False),
    "a.arff": lambda path: path.write_text(ARFF),
    "a.parquet": parts,
    "spaces.txt": lambda path: as_csv(path, sep=" "),
    "aligned.txt": lambda path: path.write_text(TABLE.to_string(index=False)),
    "r.txt": lambda path: path.write_text(R),
    "r.tsv": lambda path: path.write_text(R.replace(" ", "\t")),
    "survey.csv": lambda path: path.write_text(f"{HEADER}\nResponse,Response,Response\n{BODY}"),
    "qualtrics.csv": lambda path: path.write_text(
        f"{HEADER}\nHow wide?,Which soil?,What is it?\nQID a,QID b,QID c\n{BODY}"
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_table(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert read_columns(tmp_path / name, ())[0].to_dict("list") == TABLE.to_dict("list")


@pytest.mark.parametrize("name", ["a.csv.gz", "a.csv.xz", "a.zip", "a.jsonl", "a.dta", "a.arff"])
def test_a_damaged_file_is_named(write, name):
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        read_columns(write("neither this\nnor that\n", name), ())


def test_json_lines_are_trimmed_and_a_bad_one_is_named(write):
    line = '{"label": " a "}\n'
    assert read_columns(write(line, "a.jsonl"), ())[0]["label"].tolist() == ["a"]
    with pytest.raises(InputError, match="line 3 is not one object"):
        read_columns(write(line + "\n[1]\n", "a.jsonl"), ())


@pytest.mark.parametrize("words", [["José", "Muñoz"], ["£5", "£6"], ["m²", "m³"]])
def test_a_few_western_signs_among_many_numbers_are_read(write, words):
    text = "x,label\n" + "".join(f"{row / 7:.2f},{words[row % 2]}\n" for row in range(200))
    table, _ = read_columns(write(text, encoding="cp1252"), ["label"])
    assert table["label"].tolist() == words * 100


def test_an_archive_of_several_tables_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("train.csv", CSV)
        archive.writestr("test.csv", CSV)
    with pytest.raises(InputError, match="Unpack it"):
        read_columns(tmp_path / "a.zip", ())


def test_a_partition_of_parquet_files_is_a_column(tmp_path):
    TABLE.to_parquet(tmp_path / "rows", partition_cols=["soil"])
    read = read_columns(tmp_path / "rows", ())[0].sort_values("width")
    assert read.to_dict("list") == TABLE.to_dict("list")


TEXTS = ["plain"] * 3 + ['"So it opens'] + ["plain"] * 8 + ['a nail of 3"', "plain"]


def test_stray_quotes_between_tabs_swallow_no_row(write):
    path = write("text\tlabel\n" + "".join(f"{text}\tx\n" for text in TEXTS))
    assert read_columns(path, ())[0]["text"].tolist() == TEXTS


def test_stray_quotes_between_commas_are_refused(write):
    with pytest.raises(InputError, match="line 5: a cell opens with a quotation mark"):
        read_columns(write("text,label\n" + "".join(f"{text},x\n" for text in TEXTS)), ())


def test_quotes_may_be_escaped_with_a_backslash(write):
    table, _ = read_columns(write('text,label\n"a \\"fine\\" day, too",x\n'), ())
    assert table["text"].tolist() == ['a "fine" day, too']


def test_a_star_is_no_value(write):
    assert read_columns(write("a\tb\n1.5\t2\n*\t3\n"), ())[0]["a"].count() == 1


def test_a_missing_header_over_words_and_numbers_is_named(write):
    with pytest.raises(InputError, match="has no header"):
        read_columns(write(BODY), ())


def test_a_merged_cell_counts_in_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in (["site", "x"], ["north", 1], [None, 2], ["south", 3], [None, 4], [None, 5]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("A4:A5")
    book.save(tmp_path / "a.xlsx")
    sites = read_columns(tmp_path / "a.xlsx", ())[0]["site"]
    assert sites.fillna("").tolist() == ["north", "north", "south", "south", ""]


@pytest.mark.parametrize("words", [["duży", "mały"], ["červený", "žlutý"], ["nagyfő", "hűvös"]])
def test_a_central_european_code_page_is_refused_not_garbled(write, words):
    text = "x,label\n" + "".join(f"{row},{words[row % 2]}\n" for row in range(40))
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_columns(write(text, encoding="cp1250"), ())


@pytest.mark.parametrize(
    "words",
    [["größer", "klein"], ["élevé", "très bas"], ["niño", "año"], ["não", "ação"], ["blå", "rød"]],
)
def test_the_western_code_page_is_read(write, words):
    text = "x,label\n" + "".join(f"{row},{words[row % 2]}\n" for row in range(40))
    assert read_columns(write(text, encoding="cp1252"), ())[0]["label"].tolist() == words * 20
