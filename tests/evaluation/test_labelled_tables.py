import json
from functools import partial

import numpy as np
import pytest

from facegauge import FacegaugeError
from facegauge.evaluation.labelled_tables import read_embeddings
from facegauge.people.embedding_tables import read_embedding_table

PEOPLE, VALUES = ["Ada", "ada", "Zoë"], [[0.5, -1.25, 2.0], [0.25, 1.0, 3.0], [-0.5, 0.0, 1.5]]


def table(header, line):
    rows = (
        line.format(*row, name=name, n=n)
        for n, (name, row) in enumerate(zip(PEOPLE, VALUES, strict=True))
    )
    return "\n".join([header, *rows]).lstrip()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("plain.csv", table("person,e0,e1,e2", "{name},{0},{1},{2}")),
        ("pandas.csv", table(",label,0,1,2", "{n},{name},{0},{1},{2}")),
        (
            "extras.csv",
            table("id,name,age,file,d_2,d_0,d_1", "{n},{name},3{n},{n}.jpg,{2},{0},{1}"),
        ),
        ("any_label.csv", table("who,x1,x2,x3", "{name},{0},{1},{2}")),
        ("german.csv", table("Person;E0;E1;E2", "{name};{0};{1};{2}").replace(".", ",")),
        ("one_cell.csv", table("name,embedding", '{name},"[{0}, {1}, {2}]"')),
        *(
            ("commas.tsv", table("name\tembedding", "{name}\t" + cell).replace(".", ","))
            for cell in ("{0} {1} {2}", "[{0}; {1}; {2}]", "{0}, {1}, {2}")
        ),
        ("box.csv", table("name,x1,y1,x2,y2,embedding", '{name},1,2,3,4,"[{0}, {1}, {2}]"')),
        ("place.csv", table("name,x,y,e0,e1,e2", "{name},7,8,{0},{1},{2}")),
        ("numpy_cell.tsv", table("name\tencoding", "{name}\t[ {0}  {1} {2}]")),
        ("no_header.csv", table("", "{name},{0},{1},{2}")),
        ("name_last.csv", table("", "{0},{1},{2},{name}")),
        ("file_first.csv", table("", "{n}.jpg,{name},{0},{1},{2}")),
        ("a.jsonl", table("", '{{"person": "{name}", "embedding": [{0}, {1}, {2}]}}\r\n')),
        ("bom.JSONL", "\ufeff" + table("", '{{"Label": "{name}", "vector": [{0}, {1}, {2}]}}')),
    ],
)
def test_every_layout_reads_the_same(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    faces = read_embeddings(tmp_path / name)
    assert faces.embeddings.tolist() == VALUES
    assert (faces.names, faces.person.tolist(), faces.model) == (["Ada", "Zoë"], [0, 0, 1], None)


RECORDS = [{"name": name, "embedding": row} for name, row in zip(PEOPLE, VALUES, strict=True)]


@pytest.mark.parametrize(
    "logged",
    [
        RECORDS,
        {"count": 3, "data": RECORDS},
        {"Ada": VALUES[:2], "Zoë": VALUES[2:]},
        {"Ada": VALUES[:2], "Zoë": VALUES[2]},
        {"Ada": [{"id": 7, "vector": row} for row in VALUES[:2]], "Zoë": {"vector": VALUES[2]}},
        [{"label": "Ada", "descriptors": VALUES[:2]}, {"label": "Zoë", "descriptors": VALUES[2:]}],
        {"names": PEOPLE, "encodings": VALUES},
        list(zip(PEOPLE, VALUES, strict=True)),
    ],
)
@pytest.mark.parametrize(("indent", "encoding"), [(None, "utf-8-sig"), (2, "utf-16")])
def test_every_shape_of_json_reads_the_same(tmp_path, logged, indent, encoding):
    (tmp_path / "log.json").write_text(json.dumps(logged, indent=indent), encoding)
    faces = read_embeddings(tmp_path / "log.json")
    assert (faces.embeddings.tolist(), faces.names) == (VALUES, ["Ada", "Zoë"])


def test_a_person_may_be_called_like_a_key(tmp_path):
    (tmp_path / "log.json").write_text(json.dumps({"X": VALUES[:2], "Data": VALUES[2:]}))
    assert read_embeddings(tmp_path / "log.json").names == ["Data", "X"]


@pytest.mark.parametrize("rows", [VALUES, VALUES[0]], ids=["several", "one"])
@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.npy", np.save),
        ("a.txt", np.savetxt),
        ("a.csv", partial(np.savetxt, delimiter=",")),
        ("a.json", lambda path, rows: path.write_text(json.dumps(rows))),
    ],
)
def test_embeddings_need_no_names_to_be_read(tmp_path, name, save, rows):
    save(tmp_path / name, rows)
    entries = read_embedding_table(tmp_path / name).entries
    assert [entry.embedding.tolist() for entry in entries] == np.atleast_2d(rows).tolist()


@pytest.mark.parametrize("keys", [("embeddings", "labels"), ("X", "y"), ("encodings", "names")])
def test_npz(tmp_path, keys):
    np.savez_compressed(tmp_path / "a.npz", **dict(zip(keys, (VALUES, PEOPLE), strict=True)))
    faces = read_embeddings(tmp_path / "a.npz")
    assert (faces.embeddings.tolist(), faces.labels) == (VALUES, PEOPLE)


@pytest.mark.parametrize(
    ("arrays", "problem"),
    [
        ({"embeddings": VALUES, "labels": np.array(PEOPLE, object)}, "pickled"),
        ({"rows": VALUES}, "it holds rows; save it with"),
        ({"embeddings": VALUES, "labels": PEOPLE[:2]}, "3 embeddings but 2 names"),
        ({"embeddings": np.full((3, 3), np.nan), "labels": PEOPLE}, "NaN"),
    ],
)
def test_a_bad_npz(tmp_path, arrays, problem):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(FacegaugeError, match=problem):
        read_embeddings(tmp_path / "a.npz")


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a.csv", "person,e0,e1\nAda,0.5,1\nAda,0.5,x", "row 3: e1 is 'x'"),
        ("a.csv", "person,e0,e1\nAda,0.5,1\nAda,0.5", "row 3: e1 is empty"),
        ("a.csv", "person,e0,e1\nAda,0.5,1\n,0.5,2", "row 3: nothing names the person"),
        ("a.csv", "person,e0,e1\nAda,0.5,1\nAda,0,0", "row 3: the embedding is all zeros"),
        ("a.csv", "person,e0,e1\nAda,0.5,1\nTotal,0.5,1", "row 3: Total is no person"),
        ("a.csv", "person,e0,e1", "no embeddings"),
        ("a.csv", "person,age\nAda,36", "expected a column called person, and"),
        ("a.csv", "e0,e1,e2\n0.1,0.2,0.3", "row 2: nothing names the person"),
        ("a.csv", "name,embedding\nAda,[0.1 ... 0.2]", "row 2: the embedding is not a whole list"),
        ("a.csv", "name;embedding\nAda;0,12,-0,56", "row 2: commas are both"),
        ("a.json", '{"Ada": [[1, 2], [1, "x"]]}', "'Ada', item 2: expected embeddings, like"),
        ("a.json", '[{"person": "Ada"}]', "item 1, 'person': expected embeddings"),
        ("a.json", "[[1, 2], [3, 4]]", "item 1: nothing names the person"),
        ("a.json", '{\n"Ada": [[1, 2],\n', "expected JSON.*line 3"),
        ("a.jsonl", '{"name":1,"x":[1,2]}\n{"name":1,"x":[1,2,3]}', "line 2: 3 values"),
        ("a.jsonl", '{"name":1,"x":[1,2]}\n{"name":1,"x":[1,null]}', "line 2: the embedding holds"),
        ("a.jsonl", '{"name":1,"x":[1,2]}\n{"name":1,"x":[1,', "line 2: expected"),
        ("a.npz", "not a zip", "damaged"),
    ],
)
def test_a_bad_table_names_the_cause(tmp_path, name, text, problem):
    (tmp_path / name).write_text(text)
    with pytest.raises(FacegaugeError, match=problem):
        read_embeddings(tmp_path / name)
