import json
import random

import pytest

from gstack import secrets
from test.secrets.shapes import CAPITALS, made_up, password, private_key

CHANCE = random.Random(1)
BODY = made_up(CHANCE, 36)
TOKEN = f"ghp_{BODY}"
PASSWORD = password(CHANCE, "@")
KEY = private_key(CHANCE).text
KEY_ID = "AKIA" + made_up(CHANCE, 16, CAPITALS)

MASKED = {
    "a name": (TOKEN, "[secret]"),
    "a slug": (f"people/{TOKEN.lower()}", "people/[secret]"),
    "a slug with hyphens": (f"plans/rotate-ghp-{BODY.lower()}", "plans/rotate-[secret]"),
    "a slug with an AWS id": (f"people/{KEY_ID.lower()}", "people/[secret]"),
    "an address": (f"postgres://app:{PASSWORD}@db:5432/shop", "postgres://app:[secret]@db:5432/shop"),
    "a query": (
        f"https://brain.test/mcp?token={BODY}&page=2",
        "https://brain.test/mcp?token=[secret]&page=2",
    ),
    "an encoded query": (f"next%3D{TOKEN}", "next%3D[secret]"),
    "JSON": (json.dumps({"password": f'a"{PASSWORD}', "a": 1}), '{"password": "[secret]", "a": 1}'),
    "a Markdown escape": (f"a\\_b ghp\\_{BODY} c\\_d", "a\\_b [secret] c\\_d"),
    "an invisible character": (f"ghp_{BODY[:9]}\u200b{BODY[9:]}.", "[secret]."),
    "a quoted part": (f"{TOKEN}, which ends in {BODY[-8:]}", "[secret], which ends in [secret]"),
    "a word of a password": ("password: Autumn2031!Teal in autumn", "password: [secret] in autumn"),
    "a key": (f"Before\n{KEY}\nAfter", "Before\n[secret]" + "\n" * 7 + "After"),
    "a key without its end": (KEY.rsplit("\n", 1)[0] + "\n\nAfter", "[secret]" + "\n" * 7 + "After"),
}


@pytest.mark.parametrize("case", MASKED)
def test_only_the_credential_is_replaced(case):
    text, expected = MASKED[case]
    assert secrets.mask(text) == expected


def test_a_text_without_credentials_is_unchanged():
    text = 'a\\nb &amp; \x1b[0m "token": "none"\r\n'
    assert secrets.mask(text) == text


def test_a_finding_has_the_line_and_the_most_specific_kind():
    text = f'One\\ntwo\ntoken = "{TOKEN}"\r\n\n{KEY}\nDB_PASSWORD={PASSWORD}'
    assert secrets.scan(text) == [
        secrets.Finding(2, "GitHub token"),
        secrets.Finding(4, "private key"),
        secrets.Finding(11, "password"),
    ]
