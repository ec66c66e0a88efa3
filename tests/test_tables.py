import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facegauge.tables import Table, TableError, open_table, open_text, read_groups

CLEAN = "name,eye_x,eye_y\nZoë,1234.5,-0.25\nJosé,2,3.125\n"
EXPECTED = [("Zoë", [1234.5, -0.25]), ("José", [2, 3.125])]


@pytest.fixture
def save(tmp_path):
    def save(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def read(path, required=("name", "eye_x", "eye_y")):
    with open_table(path, required=required) as table:
        name, *figures = (table.column(header) for header in ("name", "eye_x", "eye_y"))
        return [(row.text(name), row.numbers(figures).tolist()) for row in table]


@pytest.mark.parametrize("required", [(), ("name", "eye_x")])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace(",", delimiter) for delimiter in (";", "\t", "|", " , ")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n", ",,\n,,,,\n")),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Survey, second round\n\nExported today,,\n" + CLEAN,
        CLEAN.replace("name,eye_x,eye_y", " NAME ,Eye X,eye-y"),
        CLEAN.replace("José", "name,eye_x,eye_y\nJosé"),
        CLEAN.replace("1234.5", '"1,234.5"').replace("-0", "−0"),
        'name,eye_x,eye_y\nZoë,"1.234,5","-0,25"\nJosé,2,"3,125"',
        ",eye_y,eye_x,name\n0,-2.5E-1,1\u00a0234.5,Zoë\n1,3.125,+2,José",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(save, content, required):
    assert read(save(content), required) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\n" + CLEAN.replace("3.125", "n/a"), "row 5: eye_y is 'n/a', not a number"),
        (CLEAN.replace("3.125", "nan"), "row 3: eye_y is 'nan'"),
        (CLEAN.replace("3.125", "1e999"), "row 3: eye_y is '1e999'"),
        (CLEAN.replace(",3.125", ""), "row 3: eye_y is empty"),
        (CLEAN.replace("3.125", "3,125"), "row 3: 4 values under 3 headers"),
        ("name;eye_x;eye_y\nAda;1,234;5", "row 2: eye_x is '1,234', .* 1.234 or 1234"),
        (CLEAN.replace("eye_y", "why"), "no column called eye_y; it has name, eye_x, why"),
        ("name,eye_x,eye_y,Eye Y\nAda,1,2,3", "two columns are called eye_y"),
        ("\n,,\n", "empty"),
        ("", "empty"),
        (CLEAN.replace("Zoë", "Μαρία").replace("é", "e").encode("cp1253"), "unknown encoding"),
        (b"PK\x03\x04\x00\x00\x08\x00", "save it as CSV"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(save, content, message):
    with pytest.raises(TableError, match=message):
        read(save(content))


@pytest.mark.parametrize("rows_before", [0, 80_000])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [("José", "cp1252"), ("José", "utf-8"), ("Иван", "cp1251"), ("Þórðardóttir", "utf-8")],
)
def test_the_only_accent_may_come_last(save, name, encoding, rows_before):
    text = "group,name\n" + "0.1234567,Ada\n" * rows_before + f"1,{name}"
    with open_text(save(text.encode(encoding))) as file:
        assert file.read()[-20:] == text[-20:]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(TableError, match=r"gone\.csv: cannot read it"):
        read(tmp_path / "gone.csv")


def test_figures_in_the_first_row_are_data_but_column_numbers_are_a_header():
    bare = Table(iter(["Ada;0,5;1", "Bo;0,25;2"]), "t")
    assert bare.columns == ("column_1", "column_2", "column_3")
    assert [row.number(1) for row in bare] == [0.5, 0.25]
    assert [row.text(0) for row in Table(iter(["who,0,1", "Ada,0.5,1"]), "t")] == ["Ada"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=6), st.sampled_from(".,"))
def test_numbers_survive_either_decimal_mark(values, mark):
    values = [0.5, *values]
    lines = ["a;b", *(f"x;{value!r}".replace(".", mark) for value in values)]
    rows = list(Table(iter(lines), "t"))
    assert [row.number(1) for row in rows] == [row.numbers([1])[0] for row in rows] == values


def test_rows_are_streamed(save):
    path = save("name,note\n" + ("é" * 500 + ",b\n") * 30_000)
    with open_table(path) as table:
        tracemalloc.start()
        assert sum(1 for _ in table) == 30_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 3


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("person,team\nAda Lovelace,red\n007,blue\nBo,\nCy,green", None),
        ("ada_lovelace,red\n7,blue", None),
        ("Group;Age;Who\nred;36;ADA LOVELACE\nblue;40;007", None),
        ("Staff list\nid,age,team\nAda Lovelace,36,red\n7,40,blue\nAda Lovelace,36,RED", "Team"),
    ],
)
def test_groups_are_found_for_the_people_at_hand(save, content, column):
    groups = read_groups(save(content), ["Ada Lovelace", "007", "Bo"], column=column)
    assert groups == {"Ada Lovelace": "red", "007": "blue"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,age,team\nAda,36,red", "any of age, team; choose one with --group-by"),
        ("id,team\nAda,red\nada,blue", "row 3: ada is already in red"),
        ("id,team\nZed,red", "none of these people: Ada"),
        ("id\nAda", "second column"),
    ],
)
def test_unclear_groups_are_refused(save, content, message):
    with pytest.raises(TableError, match=message):
        read_groups(save(content), ["Ada"])


CENTRAL = """Łukasz Michał Małgorzata Żaneta Kamiński Dvořák Jiří Věra Růžena Čapek Kovač Petrović
Erdős Ştefan"""
WESTERN = """Hélène Søren Bjørn João Simões Muñoz Iñigo Niccolò Noè Benoît Jürgen Strauß Šimon
Arnþór Mª Sæther cm³ £5 Ève"""


@pytest.mark.parametrize("name", CENTRAL.split())
def test_central_european_names_are_refused_and_not_garbled(save, name):
    with pytest.raises(TableError, match="unknown encoding; save it as CSV in UTF-8"):
        read(save(f"name,eye_x,eye_y\n{name},1,2".encode("cp1250")))


@pytest.mark.parametrize("name", WESTERN.split())
def test_western_names_are_read(save, name):
    with open_text(save(f"name,x\n{name},1".encode("cp1252"))) as file:
        assert name in file.read()
