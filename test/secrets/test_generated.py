"""Long random values are held and masked whole, whatever punctuation they have."""

import json
import random
import string

import pytest

from gstack import secrets
from test.secrets.shapes import HEX, made_up

DJANGO = string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)"
WORDPRESS = string.ascii_letters + string.digits + "!@#$%^&*()-_ []{}<>~`+=,.;:/?|"
PRINTABLE = string.ascii_letters + string.digits + string.punctuation
ID = made_up(random.Random(3), 32, HEX)


@pytest.mark.parametrize(
    ("template", "prefix", "alphabet", "length"),
    [
        ("SECRET_KEY = '%s'", "django-insecure-", DJANGO, 50),
        ("SECRET_KEY = '%s'", "", DJANGO, 50),
        ("DJANGO_SECRET_KEY=%s\nDEBUG=1", "", DJANGO, 50),
        ("Set `SECRET_KEY=%s`, then restart.", "", DJANGO, 50),
        ('{"secret":"%s","user":"ann"}', "", DJANGO, 50),
        ("define('NONCE_SALT',       '%s');", "", WORDPRESS, 64),
        ("define( 'AUTH_KEY', '%s' );", "", WORDPRESS, 64),
        ("DB_PASSWORD=%s", "", PRINTABLE, 32),
        ("The API key is %s for now.", "", PRINTABLE, 40),
    ],
)
def test_a_generated_value_is_masked_whole(template, prefix, alphabet, length):
    chance = random.Random(template)
    texts = [template % (prefix + made_up(chance, length, alphabet)) for _ in range(100)]
    assert [text for text in texts if not secrets.scan(text)] == []
    as_if_quoted = {template % f"{quote}[secret]{quote}" for quote in "\"'`"}
    assert {secrets.mask(text) for text in texts} - as_if_quoted == {template % "[secret]"}


@pytest.mark.parametrize("escape", ["\\n", "\\t", '\\"'])
def test_a_backslash_in_a_value_does_not_cut_it(escape):
    value = made_up(random.Random(1), 40, DJANGO)
    text = f"a\\_b\nDB_PASSWORD={value[:4]}{escape}{value[4:]} and more"
    assert secrets.mask(text) == "a\\_b\nDB_PASSWORD=[secret] and more"


@pytest.mark.parametrize(
    "template",
    [
        "The password they sent is `%s`.",
        "The token that Ann gave us is %s for now.",
        "The secret the vendor mailed was %s, I think.",
        "Use the Datadog key %s for the agents.",
    ],
)
def test_a_sentence_may_say_whose_credential_it_is(template):
    assert secrets.mask(template % ID) == template % "[secret]"


@pytest.mark.parametrize(
    "text",
    [
        "It lives at arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/orders/db-Ab3xYz.",
        "The password they entered is wrong. The token we issued is short-lived.",
        f"Delete the Redis key {ID} first.",
        "password: /^(?=.*[A-Z])(?=.*\\d)[\\w!@#$%^&*]{12,}$/",
        "token = `${a.id}:${b[0]}#${fn(x)}`",
        "secret: ${{secrets.K8S_DB_PW||env.PW}}",
        "key = (h1^h2)&0xFF|(k<<8)",
        "cookie: sid=abc;HttpOnly;SameSite=Lax",
        "secret: <%=ENV['PG_PW']%>",
        "Tokens (`ghp_`/`gho_`/`ghu_`/`ghs_`/`ghr_`), and keys",
        "key: Arc<Mutex<HashMap<K,Vec<u8>>>>",
        f"https://shop.test/?key=name&id={ID}",
        json.dumps({"key": "name", "id": ID}, separators=(",", ":")),
        json.dumps("key=name\nid=" + ID),
    ],
)
def test_what_only_looks_generated_passes(text):
    assert secrets.scan(text) == []
