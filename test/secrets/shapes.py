"""Credentials as developers paste them, and the places where they stand. Values are made at run time."""

import base64
import json
import random
import string
import textwrap
from typing import NamedTuple

ALPHANUMERIC = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
CAPITALS = string.ascii_uppercase + "234567"

# In each template, `§` stands for the value.
PREFIXED = {
    "ghp_§": 36, "github_pat_§": 82, "glpat-§": 20, "sk-ant-api03-§": 93, "sk-§": 48, "sk-proj-§": 80,
    "xoxb-2048113355-§": 24, "sk_live_§": 24, "AIza§": 35, "hvs.§": 90, "npm_§": 36, "hf_§": 34,
    "lin_api_§": 40, "dckr_pat_§": 27, "ATATT3§": 180, "AGE-SECRET-KEY-1§": 58, "7204518833:AA§": 33,
    "https://api.telegram.org/bot7204518833:AA§/getMe": 33, "tskey-auth-§": 40, "newvendor_live_§": 40,
    "https://hooks.slack.com/services/T04AB12CD/B05EF34GH/§": 24, "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhIn0.§": 43,
}  # fmt: skip
NAMED_TOKENS = [
    "**API key:** `§`", "**API key**: §", "MAPS_KEY=§", "SECRET_KEY_BASE=§", "API_KEY_PROD=§",
    'apiKeyProd = "§"', 'api_key: str = "§"', "os.environ['API_KEY'] = '§'", "| API key | § |",
    "token:\n  §", "secret: >-\n  §", "- name: API_TOKEN\n  value: §", '{"name": "API_TOKEN", "value": "§"}',
    "ENV API_TOKEN §", "deploy --token §", "deploy --api-key=§", "Authorization: Bearer §", "X-Api-Key: §",
    "Authorization: Basic §", '{"auths": {"registry": {"auth": "§"}}}', "client-key-data: §",
    "https://a.blob.core.windows.net/c?sv=2022-11-02&sig=§&sp=r", "AccountName=a;AccountKey=§;Endpoint=b",
    "https://§@host/a.git", "//registry.npmjs.org/:_authToken=§", '<add key="ApiKey" value="§" />',
    "The token for staging is §", "API key:\n\n```\n§\n```", "Cookie: sessionid=§", "use § as the API key",
    "| Service | Token | Owner |\n|---|---|---|\n| billing | § | ops |", 'client.setApiKey("§")',
    'variable "api_token" {\n  default = "§"\n}', "Priya sent the Twilio auth token over Slack: §",
    "The API key from the vendor is §",
]  # fmt: skip
PASSWORDS = [
    "DB_PASSWORD=§", "PGPASSWORD=§ psql", "DB_PASS=§", "GPG_PASSPHRASE=§", 'password: "§"', "password:\n  §",
    "**Password:** `§`", "<password>§</password>", "ENV DB_PASSWORD §", "the password is §",
    "The root password was changed to § yesterday", "the password has been reset to §", "Das Passwort ist §",
    "**Password**\n\n```\n§\n```", "### Admin password\n```text\n§\n```",
    "machine api.internal login deploy password §", "mysql -u root -p§ shop", "sshpass -p '§' ssh a",
    "docker login -u a -p § registry", "redis-cli -h cache -a §", "curl -s -u me:§ host",
    "postgres://app:§@db.internal/app", "redis://:§@cache:6379/0", "app:§@tcp(db:3306)/shop",
    "Server=db;User Id=sa;Password=§;Encrypt=true", "CREATE USER a IDENTIFIED BY '§';",
    "ALTER ROLE a WITH PASSWORD '§';", "define('DB_PASSWORD', '§');", "requirepass §",
    "- name: DB_PASSWORD\n  value: '§'", "user,password\nadmin,§", "Login: admin / §", 'auth=("me", "§")',
    "Staging admin login is ops@acme.io / §", "The login for staging is admin / §",
    'DriverManager.getConnection("jdbc:mysql://db/shop", "shop", "§")', "new PDO($dsn, 'shop', '§')",
    'mysqli_connect("db", "shop", "§", "orders")',
]  # fmt: skip

SURROUNDINGS = {
    "alone": lambda text: text,
    "sentence": lambda text: f"We use {text} for now.",
    "under a word": lambda text: f"Settings\n{text}\nDone",
    "fence": lambda text: f"```text\n{text}\n```",
    "code span": lambda text: f"Run `{text}`.",
    "table": lambda text: f"| Step | How |\n|---|---|\n| one | {text} |",
    "bold": lambda text: f"**{text}**",
    "italics": lambda text: f"_{text}_",
    "brackets": lambda text: f"See ({text}).",
    "YAML": lambda text: "notes: |\n" + textwrap.indent(text, "  "),
    "quotation": lambda text: textwrap.indent(text, "> "),
    "list": lambda text: "- item\n- " + text.replace("\n", "\n  "),
    "CRLF": lambda text: f"Settings\n{text}\nDone\n".replace("\n", "\r\n"),
    "JSON": lambda text: json.dumps({"log": f"Settings\n{text}\nDone"}),
    "JSON in JSON": lambda text: json.dumps(json.dumps(f"Settings\n{text}\nDone")),
    "colours": lambda text: f"\x1b[01;31m\x1b[K{text}\x1b[m",
    "Turkish": lambda text: f"İİİ İzmir: {text}",
}


class Sample(NamedTuple):
    text: str
    values: list[str]


def made_up(chance, length, alphabet=ALPHANUMERIC):
    return "".join(chance.choices(alphabet, k=length))


def password(chance, sign):
    """Return a password with the sign in its middle, as a generator that promises each class makes them."""
    head = made_up(chance, 2, string.ascii_uppercase) + made_up(chance, 1, string.digits) + made_up(chance, 3)
    return head + sign + made_up(chance, 6) + made_up(chance, 1, string.ascii_lowercase)


def private_key(chance, name="RSA PRIVATE KEY", fields=""):
    lines = textwrap.wrap(base64.b64encode(chance.randbytes(199)).decode(), 64)
    return Sample(f"-----BEGIN {name}-----\n{fields}" + "\n".join(lines) + f"\n-----END {name}-----", lines)


def samples(seed):
    """Return a sample of every shape, by a name that holds no value."""
    chance = random.Random(seed)
    made = {}

    def add(template, value, note=""):
        made[template + note] = Sample(template.replace("§", value), [value])

    for template, length in PREFIXED.items():
        add(template, "q7Z" + made_up(chance, length - 3))
    add("gbrain_§", made_up(chance, 64, HEX))
    for template in NAMED_TOKENS:
        add(template, made_up(chance, 32))
        add(template, made_up(chance, 32, HEX), " hex")
    for template in PASSWORDS:
        for sign in "$@/?#":
            add(template, password(chance, sign), f" with {sign}")
        add(template, "Xq7" + made_up(chance, 7), " of ten characters")
        add(template, f"Autumn{chance.randrange(1900, 2100)}!Teal", " of words")
    add('password = "§"', password(chance, " "), " with a space")
    add("SSH_PASSPHRASE='§'", " ".join(chance.sample(["maple", "orbit", "velvet", "canyon", "pickle"], 4)))

    key_id, secret = made_up(chance, 16, CAPITALS), made_up(chance, 40, ALPHANUMERIC + "+/")
    for template in ("AKIA{0},{1}", "AKIA{0}\n{1}", "{1} goes with ASIA{0}", "AKIA{0}:{1}"):
        made[template] = Sample(template.format(key_id, secret), [key_id, secret])

    for name in ("RSA PRIVATE KEY", "PRIVATE KEY", "OPENSSH PRIVATE KEY"):
        made[name] = private_key(chance, name)
    made["PGP"] = private_key(chance, "PGP PRIVATE KEY BLOCK", "Version: GnuPG v2\n\n")
    whole = private_key(chance)
    made["key on one line"] = Sample(whole.text.replace("\n", " "), whole.values)
    return made


def surviving_parts(value, text):
    """Return the runs of six characters of the value that the text still has."""
    return [value[at : at + 6] for at in range(len(value) - 5) if value[at : at + 6] in text]
