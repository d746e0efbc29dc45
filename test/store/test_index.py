import pytest
from hypothesis import given
from hypothesis import strategies as st

from gstack.fulltext import feedback, ranking
from gstack.page import Page
from gstack.store import db, index, wipe
from gstack.store.pages import Pages


@pytest.fixture
def store():
    with db.opened() as opened:
        yield opened


def put(store, brain="builtin", **bodies):
    with store.transaction():
        for slug, body in bodies.items():
            Pages(store, brain).put(Page(slug, body=body))


def found(store, query, limit=10):
    return [match.page.slug for match in index.search(store.db, "builtin", query, limit, lambda head: True)]


@pytest.mark.parametrize(
    ("query", "wanted", "other"),
    [
        ("retrying", "One retry is enough.", "Nothing here."),
        ("cafe muller", "Das Café Müller", "A cafeteria"),
        ("Café", "the cafe\u0301 opens", "A cafeteria"),
        ("lodz strasse", "Łódź, Straße", "Nothing here."),
        ("ПЛАТЕЖИ", "Платежи клиентов", "Nothing here."),
        ("भुगतान", "भुगतान की योजना", "भाग तीन"),
        ("C++", "Write it in C++17.", "Write it in C or C#."),
        ("c#", "Write it in C#.", "Write it in C or C++."),
        ("C", "Write it in C.", "Write it in C++."),
        ("知识库", "我们的知识库设计方案", "库存和常识"),
        ("如何设计限流", "接口限流使用令牌桶", "有限的流量"),
        ("桶", "接口限流使用令牌桶", "有限的流量"),
        ("認証を追加する", "ユーザー認証の設計", "ログを保存する"),
        ("ｷｬｯｼｭ", "結果をキャッシュします", "セッションを保存します"),
        ("결제", "결제를 처리한다", "결과 제출"),
        ("redis", "使用Redis缓存", "使用内存缓存"),
        ("ConnectionResetError", "We saw `ConnectionResetError`.", "An error in the connection."),
        ("connection reset", "We saw ConnectionResetError.", "Nothing here."),
        ("github", "Hosted on GitHub.", "Use git."),
        ("E0308", "error[E0308]: mismatched", "error[E0309]"),
        ("what is the plan for US billing", "Taxes in the US", "What is it for, and is it the one?"),
        ("to be or not", "To be decided", "Nothing here."),
        ("warning", "⚠️Warning", "Nothing here."),
    ],
)
def test_words_of_every_kind_find_their_page_alone(store, query, wanted, other):
    put(store, x1=wanted, x2=other)
    assert found(store, query) == ["x1"]


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("src/auth/session.py", "See src/auth/session.py now.", "See src/session/auth.py now."),
        ("ERR_CONN_RESET", "It gave ERR_CONN_RESET.", "It gave RESET_ERR, CONN_OK."),
        ("token bucket refill", "The token bucket has a refill.", "token token token token token token"),
        ("billing, with a look at exports", "About billing.", "About exports."),
    ],
)
def test_the_closer_match_comes_first(store, query, better, worse):
    put(store, x1=better, x2=worse)
    assert found(store, query) == ["x1", "x2"]


def test_titles_slugs_tags_and_aliases_count_for_more_than_text(store):
    pages = [
        Page("a", "Quota", body="Some text."),
        Page("notes/quota", body="Some text."),
        Page("c", tags=("quota",), body="Some text."),
        Page("d", body="Some text.", header={"aliases": ["Quota"]}),
        Page("e", body="Some quota."),
    ]
    for page in pages:
        Pages(store, "builtin").put(page)
    slugs = found(store, "quota")
    assert slugs[0] == "a"
    assert slugs[-1] == "e"
    assert len(slugs) == 5


def test_private_pages_other_brains_and_old_versions_are_not_found(store):
    put(store, "elsewhere", theirs="quota")
    put(store, old="quota", kept="quota")
    put(store, old="something else")
    Pages(store, "builtin").put(Page("mine", body="quota", header={"visibility": "private"}))
    assert found(store, "quota") == ["kept"]


def test_common_words_still_rank_the_shortlist_of_a_large_brain(store, monkeypatch):
    monkeypatch.setattr(ranking, "POSTINGS", 5)
    monkeypatch.setattr(ranking, "SHORTLIST", 8)
    put(store, best="quota billing", **{f"q{n}": "quota other" for n in range(7)})
    put(store, **{f"b{n}": "billing other" for n in range(30)})
    put(store, "elsewhere", **{f"e{n}": "quota quota" for n in range(10)})
    assert found(store, "quota billing", 1) == ["best"]


def test_feedback_lifts_the_runner_up_that_is_like_the_best_page(store):
    put(
        store,
        **{f"best{n}": "quota bucket refill burst" for n in range(3)},
        unlike="quota paper chair table",
        like="quota bucket burst lamps",
    )
    put(store, **{f"p{n}": "nothing" for n in range(5)})
    boosts = feedback.boosts(store.db, {1: 2.0, 2: 2.0, 3: 2.0, 4: 1.1, 5: 1.0})
    assert 1.0 * boosts[5] > 1.1 * boosts[4]


def test_any_text_is_a_query(store):
    put(store, page="quota")

    @given(st.text(st.characters() | st.sampled_from('"*^:-()+#知ｷ\0 '), max_size=30))
    def check(text):
        assert found(store, f'{text} quota " NEAR( OR') == ["page"]

    check()


def test_no_word_of_a_wiped_page_stays_in_the_file(store):
    for number in range(40):
        put(store, **{f"p{number}": f"other words {number}"}, secret=f"zebrafish{number} ZygoteWombat 麒麟")
    assert b"zebrafish" in db.path().read_bytes()
    wipe.wipe(store, "secret", [], Pages.everywhere(store, "secret"))
    data = db.path().read_bytes().lower()
    assert [word for word in ("ebrafish", "ygot", "ombat", "麒") if word.encode() in data] == []
    assert found(store, "words 7", 1) == ["p7"]
