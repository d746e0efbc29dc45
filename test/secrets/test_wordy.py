"""Short passwords, values of plain words, and values that go on over several lines."""

import base64
import random

import pytest

from gstack import secrets
from test.secrets.shapes import PASSWORDS, SURROUNDINGS, made_up, surviving_parts

CHANCE = random.Random(3)
WORDS = ["maple", "orbit", "velvet", "canyon", "pickle", "walrus"]
FIRST, SECOND, THIRD = CHANCE.sample(WORDS, 3)
PLAIN_PASSWORDS = [
    "otter",
    FIRST + SECOND + THIRD,
    f"{FIRST}2",
    f"{FIRST}-{SECOND}",
    "q7" + made_up(CHANCE, 3),
]

# All but those where only digits or signs tell a password from the text around it
PASSWORD_PLACES = [
    *(place for place in PASSWORDS if not place.startswith(("Das ", "app:", "The root", "user,"))),
    "password: §", "password = §", 'password = "§"', "{password: '§'}", '{"password":"§"}', "run --password §",
    "run --password § --verbose", "run --password=§", "run --password \\\n  §", "the admin password is §",
    "The password for staging is `§`", "host=db password=§ sslmode=require", "Uid=sa;Pwd=§;", "Password:\n§",
    "password: |\n  §", "password: >-\n  §", 'password = (\n    "§"\n)', 'password = """\n§\n"""',
    "DB_PASSWORD=\\\n§", "postgres://app:§@localhost/app", "echo § | docker login --password-stdin",
    "DB_PASSWORD=${DB_PASSWORD:-§}", 'process.env.DB_PASSWORD || "§"', 'setPassword("§")', "DB_PASSWORD ?= §",
    "user: ann password: § host: db", "{user: 'ann', pass: '§'}", "Log in as ann with the password §",
    'use "§" as the password',
]  # fmt: skip
SECRET_PLACES = ["JWT_SECRET=§", "client_secret: §", 'SECRET_KEY = "§"', "SLACK_TOKEN=§", "run --api-key=§"]
WORDY_SECRETS = [FIRST + SECOND, "my-super-s3cret-value-" + "2024", f"{FIRST}-{SECOND}-{THIRD}"]
CONTINUED = [
    "API_TOKEN={}\\\n{}\\\n{}", 'token = "{}\\\n  {}\\\n  {}"', "token: |\n  {}\n  {}\n  {}",
    "password: >-\n  {}\n  {}\n  {}", "secret:\n  {}\n  {}\n  {}", 'token = (\n  "{}"\n  "{}"\n  "{}"\n)',
    "token = '{}' +\n  '{}' +\n  '{}'", 'token = "{}"\n  + "{}"\n  + "{}"', 'token = "{}" \\\n  "{}" \\\n  "{}"',
    'use("ghp_{}" + "{}" + "{}")', "note: >\n  ghp_{}\n  {}\n  {}",
]  # fmt: skip
# Those that leave a text's lines as they are
BLOCKS = ["alone", "under a word", "fence", "YAML", "quotation", "list", "CRLF"]


def shown(places, values, surrounding):
    """Return the texts that are not held, or that still show their value when masked."""
    leaking = []
    for place in places:
        for value in values:
            text = SURROUNDINGS[surrounding](place.replace("§", value))
            if not secrets.scan(text) or value in secrets.mask(text):
                leaking.append(text)
    return leaking


@pytest.mark.parametrize("surrounding", SURROUNDINGS)
def test_a_plain_or_short_password_is_held_and_masked(surrounding):
    assert shown(PASSWORD_PLACES, PLAIN_PASSWORDS, surrounding) == []


@pytest.mark.parametrize("surrounding", BLOCKS)
def test_a_wordy_secret_is_held_and_masked(surrounding):
    assert shown(SECRET_PLACES, WORDY_SECRETS, surrounding) == []


def test_a_plain_password_in_a_table_is_held():
    tables = ["| Password | § |", "| User | Password |\n|---|---|\n| ann | § |", "user,password\nann,§"]
    assert shown(tables, PLAIN_PASSWORDS, "alone") == []


def test_a_password_of_several_words_is_masked_whole():
    assert secrets.mask(f'password = "{FIRST} {SECOND}"') == 'password = "[secret]"'
    assert secrets.mask(f"passphrase: {FIRST} {SECOND} {THIRD}") == "passphrase: [secret]"
    assert secrets.mask(f"passphrase: >\n  {FIRST} {SECOND}\n  {THIRD}") == "passphrase: >\n  [secret]\n"


def test_a_word_with_a_number_needs_less_of_a_name():
    places = [
        "Try password § there",
        "Password - §",
        "Use § as the password",
        "Bearer §",
        "MAPS_KEY=§",
        "token: §",
    ]
    assert shown(places, [f"{FIRST}2"], "alone") == []


def test_a_short_quoted_password_may_have_signs():
    assert shown(['password = "§"'], ["#otter", "ot;t,r", "ot(t)r", "!otter", "ot&ter"], "alone") == []


def test_a_short_password_is_masked_again_only_as_a_whole_word():
    assert secrets.mask("password: otter\nType Otter, not hotter.") == (
        "password: [secret]\nType [secret], not hotter."
    )


@pytest.mark.parametrize("surrounding", BLOCKS)
@pytest.mark.parametrize("template", CONTINUED)
def test_a_continued_value_is_masked_on_all_its_lines(template, surrounding):
    pieces = [made_up(random.Random(template), 4), *(made_up(random.Random(seed), 16) for seed in (1, 2))]
    text = SURROUNDINGS[surrounding](template.format(*pieces))
    masked = secrets.mask(text)
    assert len(secrets.scan(text)) == 1
    assert pieces[0] not in masked
    assert surviving_parts(pieces[1] + pieces[2], masked) == []
    assert masked.count("\n") == text.count("\n")


def test_the_next_setting_is_no_part_of_a_block():
    text = f"db:\n  password: |\n    {FIRST}\n  pooled\n  host: db"
    assert secrets.mask(text) == text.replace(FIRST, "[secret]")


def test_an_aws_id_is_held_though_it_reads_like_words():
    assert secrets.mask("AKIA" + "STORMLANDERPOINT") == "[secret]"


def test_a_credential_in_base64_is_held():
    address = f"postgres://app:{FIRST}@db.internal/app"
    assert secrets.mask(f"url: {base64.b64encode(address.encode()).decode()}") == "url: [secret]"


@pytest.mark.parametrize("place", ["password: §-team", "client_secret: §-team", 'Webhook secret: "§-team"'])
def test_a_setting_or_a_quoted_value_is_not_taken_for_an_owner(place):
    assert secrets.scan(place.replace("§", FIRST))


def test_a_capitalised_secret_is_held_outside_a_list_of_owners():
    assert secrets.scan(f"JWT secret: {FIRST.title()}{SECOND}")


def test_a_password_after_an_email_address_is_held():
    value = f"{FIRST.title()}{SECOND.title()}42!"
    assert secrets.mask(f"Try qa@acme.io / {value} first.") == "Try qa@acme.io / [secret] first."
