"""The list of lost documents, and the watch list."""

import shutil
from pathlib import Path

import pytest

from appliance.errors import InputError
from appliance.rulebook.entries import read_entries
from appliance.rulebook.lists import list_path, look_up, write_list
from appliance.values.spelling import convention
from rules.tactical.record import Value
from tests.support import TODAY, cli, obstacles, verify

HOLDER = {
    "document_number": "00L898902",
    "issuing_state": "D",
    "surname": "MUELLER LOPEZ",
    "given_names": "ANNA MARIA",
    "birth_date": "1974-08-12",
}
WATCH = "surname,given_names,birth_date\nOther,,1980-01-25\n"


def load(folder, kind, text, encoding="utf-8", locale=""):
    (folder / "list.csv").write_bytes(text.encode(encoding))
    entries = read_entries(folder / "list.csv", kind, convention(locale), TODAY)
    return write_list(list_path(folder / "rules", kind), entries)


def hits(folder, kind):
    return look_up(folder / "rules", {name: Value(v) for name, v in HOLDER.items()})[kind].value


@pytest.mark.parametrize(
    ("kind", "text", "count"),
    [
        ("lost", "document_number,issuing_state\n00L898902,D", 1),
        ("lost", "Stolen in May;\n\nPassport No.;Country\n;\nl 898-9o2;Germany\n", 1),
        ("lost", "number\tstate\n00L898902\tDE", 1),
        ("lost", "number,state\n00L898902,NLD\n00L898903,D", 0),
        ("lost", "number,surname\nX1,Mueller Lopez", 0),
        ("watch", "Last name;First name;DOB\nOther;;25.01.1980\nMüller-López;Anna;12.08.1974", 1),
        ("watch", "surname,birth_date\nOther,1/25/80\nmuller,8/12/74", 1),
        ("watch", WATCH + "MUELLER LOPEZ GARCIA,Maria,12 Aug 1974", 1),
        ("watch", WATCH + "Mueller Lopez,,1974\nMueller Lopez,,", 2),
        ("watch", WATCH + "Mueller Lopez,Anna,1974-08-13\nMueller,Berta,\nMuell,Anna,", 0),
        ("watch", WATCH + "Lopez,A.,\nAl-Mueller,unknown,", 2),
        ("lost", 'No.,Travel document number,note\n1,L898902,"two\nlines"', 1),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_as_people_save_it_matches_who_is_on_it(tmp_path, kind, text, count, encoding):
    load(tmp_path, kind, text, encoding)
    assert hits(tmp_path, kind) == count


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("surname,birth_date\nOther,03/04/1980", "line 2.*two dates"),
        ("surname,birth_date\nA,25/04/1980\nB,04/25/1980\nC,03/04/1980", "line 4.*two dates"),
        ("surname,birth_date\nOther,soon", "line 2.*YYYY-MM-DD"),
        ("number\n1.23457E+08", "line 2.*rounded"),
        ("number,state\nX1,Atlantis", "line 2.*code"),
        ("surname,given_names\n,Anna", "line 2 has no"),
        ("name,number\nAnna Other,X1", "`name` is not understood"),
        ('number,note\nX1,"stolen\nX2,lost\n', "line 2: a quote"),
        ("number\nAB1234567 / CD7654321", "one number"),
        ("surname\nЯковлев", "Latin letters"),
    ],
)
def test_a_doubtful_list_is_refused_with_the_cause_and_the_last_one_stays(tmp_path, text, cause):
    load(tmp_path, "watch", "surname\nMueller Lopez")
    with pytest.raises(InputError, match=cause):
        load(tmp_path, "watch", text)
    assert hits(tmp_path, "watch") == 1


@pytest.mark.parametrize(
    ("listed", "surname", "given_names"),
    [
        ("Suharto,", "", "SUHARTO"),
        ("Singh,Raj", "RAJ SINGH", ""),
        ("Əliyev,Ali", "ELIYEV", "ALI"),
        (
            "Wolfeschlegelsteinhausenbergerdorff,Christopher",
            "WOLFESCHLEGELSTEINHAUSENBERGER",
            "CHRISTO",
        ),
    ],
)
def test_a_name_is_found_however_an_mrz_has_it(tmp_path, listed, surname, given_names):
    load(tmp_path, "watch", f"surname,given_names\n{listed}")
    names = {"surname": surname, "given_names": given_names}
    assert (
        look_up(tmp_path / "rules", {k: Value(v) for k, v in names.items() if v})["watch"].value
        == 1
    )


def test_a_name_is_never_changed_by_a_guess_at_the_encoding(tmp_path):
    load(tmp_path, "watch", "surname,reason\nMüller,亨旦溉进亨旦溉进亨旦溉进")
    assert hits(tmp_path, "watch") == 1
    with pytest.raises(InputError, match="UTF-8"):
        load(tmp_path, "watch", "surname,given_names\nDvořák,Jiří\nŠťastný,Přemysl", "cp1250")


def test_a_locale_settles_the_order_of_a_date(tmp_path):
    load(tmp_path, "watch", "surname,birth_date\nMueller,08/12/1974", locale="en_US")
    assert hits(tmp_path, "watch") == 1


def test_a_list_stored_in_format_1_opens(tmp_path):
    (tmp_path / "rules/lists").mkdir(parents=True)
    shutil.copy(Path(__file__).parent / "stored/list-1.db", list_path(tmp_path / "rules", "watch"))
    assert hits(tmp_path, "watch") == 2


def test_a_listed_passport_or_a_damaged_list_admits_nobody(
    home, make_lane, face_pack, page, frames
):
    lane = make_lane()
    load(home.path, "lost", "number\nL898902C4")
    assert verify(lane, [page], frames).decision == "admit"
    assert verify(lane, [page[:600]], frames).decision == "retry"
    (home.path / "new.csv").write_text("number,reason\nL898902C3,stolen")
    assert cli(home, "lists", "import", "lost", home.path / "new.csv").returncode == 0
    answer = verify(lane, [page], frames)
    assert (answer.decision, obstacles(answer)) == (
        "refer",
        {"rules.lists": ("failed", "rule_broken")},
    )
    list_path(home.rules, "lost").write_bytes(b"damaged" * 100)
    answer = verify(lane, [page], frames)
    assert (answer.decision, obstacles(answer)) == ("refer", {"rules": ("aborted", "error")})
