"""Text in the encodings that people save, and locks on any file system."""

import errno
import fcntl
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gstack import files
from gstack.errors import GstackError

RUSSIAN = "Мы храним заказы в одной базе и проверяем каждую запись после сохранения."
JAPANESE = "注文は一つのデータベースに保存し、保存した後で必ず確認します。"
WESTERN = "Renée said “no”: the café plan costs €40."
TEXTS = {
    "cp1252": WESTERN,
    "cp1250": "Zamówienia będą przechowywane w jednej bazie, którą sprawdzimy po każdym zapisie. Właśnie tak.",
    "cp1251": RUSSIAN,
    "koi8-r": RUSSIAN,
    "cp1253": "Οι παραγγελίες αποθηκεύονται σε μία βάση και ελέγχονται μετά από κάθε εγγραφή.",
    "cp1254": "Siparişler tek bir veritabanında saklanır ve her kayıttan sonra doğrulanır.",
    "gbk": "我们把订单保存在一个数据库里，每次保存以后都要检查。",
    "cp932": JAPANESE,
    "cp949": "주문은 하나의 데이터베이스에 저장하고 저장한 뒤에 항상 확인합니다.",
    "utf-32": WESTERN,
    "iso8859-5": RUSSIAN,
    "koi8-u": "Замовлення зберігаються в єдиній базі, і ми перевіряємо їх після кожного запису.",
    "mac-roman": "Les commandes sont gardées dans une même base, et vérifiées après chaque écriture réussie.",
    "cp850": "Wir müssen größere Änderungen für die Bestellungen prüfen, bevor wir sie übernehmen.",
    "cp852": "Zamówienia będą przechowywane w jednej bazie, którą sprawdzimy po każdym zapisie. Właśnie tak.",
}


@pytest.mark.parametrize("encoding", TEXTS)
def test_a_code_page_is_read_right(encoding):
    text = f"# Orders\n\n{TEXTS[encoding]}\n"
    assert files.decode(text.encode(encoding), "a.md") == text


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])))
def test_utf8_is_always_read_as_utf8(words):
    text = f"# Plan\n\n{words}\n"
    assert files.decode(text.encode(), "a.md") == text


@pytest.mark.parametrize("utf8", ["Zoë", "it’s", WESTERN, RUSSIAN, JAPANESE, "done 🎉", "\ufeffplain"])
@pytest.mark.parametrize(
    "other", [b"it\x92s", b"caf\xe9", b"\x81", WESTERN.encode("cp1252") * 9, RUSSIAN.encode("cp1251")]
)
def test_utf8_with_other_bytes_is_refused_with_the_line(utf8, other):
    with pytest.raises(GstackError, match=r"a\.md, line 3: the byte 0x.. is not UTF-8"):
        files.decode(utf8.encode() + b"\r\n\r\n" + other, "a.md")


@pytest.mark.parametrize(
    "words",
    [
        *("naïve", "a × b", "Muñoz", "café", "it’s", "It costs £40.", "It costs ¥500.", "It takes ½ day."),
        *("Livraison à Paris.", "Il servizio è pronto.", "Vi må gå nå.", "DÉCISION : ÉTÉ 2026"),
        *("Limit is 10\xa0MB.", "Home › Settings", "Acme™ and Foo® © 2026, see § 4."),
        "Við færum gögnin á föstudag. Þórður sér um það, og við látum alla viðskiptavini vita áður.",
    ],
)
def test_a_short_plan_in_windows_1252_is_read(words):
    text = f"# Plan\n\n{words}\n"
    assert files.decode(text.encode("cp1252"), "a.md") == text


ENGLISH = (
    "# Rate limits\n\nAsk {} before launch.\n\n## Steps\n\n1. Add a counter to the gateway, keyed by customer.\n"
    "2. Return HTTP 429 with a Retry-After header.\n3. Write tests for the burst case and update the documentation.\n"
)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *(("cp1250", name) for name in ("Wałęsa", "Dvořák", "Kovač", "Kovačić", "Erdős", "Kamiński")),
        ("cp1250", "Mirică"),
        ("cp1254", "Yılmaz"),
        ("cp1254", "Erdoğan"),
        ("mac-roman", "“them”"),
        ("mac-roman", "• Al"),
        ("iso8859-15", "sa sœur"),
        ("cp1251", "Иван"),
        ("cp1253", "Νίκος"),
        ("mac-roman", "Müller"),
        ("cp850", "Müller"),
        ("cp932", "田中"),
        ("gbk", "王伟"),
    ],
)
def test_one_foreign_name_in_an_english_plan_is_refused_with_its_line(encoding, name):
    with pytest.raises(GstackError, match=r"a\.md, line 3: .* does not show which encoding"):
        files.decode(ENGLISH.format(name).encode(encoding), "a.md")


@pytest.mark.parametrize(
    "words",
    [
        "Renée",
        "Müller",
        "Søren",
        "Muñoz",
        "João",
        "“them”",
        "Al’s team",
        "for €40",
        "Al — or Bo –",
        "for ¥500",
        "½ of them",
    ],
)
def test_an_english_plan_in_windows_1252_is_read(words):
    text = ENGLISH.format(words)
    assert files.decode(text.encode("cp1252"), "a.md") == text


def test_one_letter_does_not_decide_between_the_code_pages_of_a_language():
    text = (
        "# Päringute piirang\n\nIga klient võib saata kuni 60 päringut minutis. Kui piir ületatakse, tagastab lüüs "
        "vea 429. Loendurid on mälus ja töö algab kolmapäeval, šabloon on valmis.\n"
    )
    with pytest.raises(GstackError, match="does not show which encoding"):
        files.decode(text.encode("iso8859-15"), "a.md")


@pytest.fixture
def nfs(monkeypatch):
    flock = fcntl.flock

    def as_on_nfs(descriptor, how):
        if how & fcntl.LOCK_EX and fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            raise OSError(errno.EBADF, "Bad file descriptor")
        flock(descriptor, how)

    monkeypatch.setattr(fcntl, "flock", as_on_nfs)


@pytest.mark.parametrize("name", ["file", "."])
def test_a_lock_on_nfs_keeps_others_out_and_leaves_nothing(nfs, name):
    Path("file").touch()
    for _ in range(2):
        with files.locked(Path(name), 0), pytest.raises(TimeoutError), files.locked(Path(name), 0):
            pass
    assert list(Path().iterdir()) == [Path("file")]


def test_saving_and_setting_work_on_nfs(nfs, save, gstack):
    assert gstack("config", "set", "brain", "builtin").status == 0
    assert save()["status"] == "verified"
