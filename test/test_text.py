import pytest

from gstack import text


@pytest.mark.parametrize(
    ("name", "slug"),
    [
        ("Billing: phase two", "billing-phase-two"),
        ("Café Müller", "cafe-muller"),
        ("知识库 设计", "知识库-设计"),
        ("データ移行", "データ移行"),
        ("हिन्दी खोज", "हिन्दी-खोज"),
        ("C++ bindings", "c-plus-plus-bindings"),
        ("C# bindings", "c-sharp-bindings"),
        ("cache #2", "cache-2"),
        ("../../etc/passwd", "etc-passwd"),
    ],
)
def test_slugs_keep_every_script(name, slug):
    assert text.slugify(name) == slug


def test_names_without_letters_or_with_too_many_stay_distinct():
    slugs = [text.slugify(name) for name in ("🚀", "🔥", "???", "长" * 200 + "a", "长" * 200 + "b")]
    assert len(set(slugs)) == 5
    assert all(0 < len(slug.encode()) <= text.MAX_SLUG_BYTES for slug in slugs)


def test_identity_ignores_case_and_punctuation_only():
    assert text.identity("Rate limits!") == text.identity("rate-limits")
    assert text.identity("má") != text.identity("ma")
    assert text.identity("🚀 launch") != text.identity("🔥 launch")
