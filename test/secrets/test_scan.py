import json
import random
import string

import pytest

from gstack import secrets


def made_up(length, alphabet=string.ascii_letters + string.digits * 2):
    return "".join(random.Random(length).choices(alphabet, k=length))


TOKEN = f"ghp_{made_up(36)}"
KEYS = [
    "AKIA" + made_up(16, string.ascii_uppercase + "234567"),
    TOKEN,
    f"github_pat_{made_up(22)}_{made_up(59)}",
    f"glpat-{made_up(20)}",
    f"sk-ant-api03-{made_up(90)}",
    f"sk-{made_up(48)}",
    f"sk-proj-{made_up(80)}",
    f"xoxb-{made_up(12, string.digits)}-{made_up(24)}",
    f"sk_live_{made_up(24)}",
    f"AIza{made_up(35)}",
    f"gbrain_{made_up(64, '0123456789abcdef')}",
    f"eyJ{made_up(30)}.eyJ{made_up(60)}.{made_up(43)}",
    f"-----BEGIN RSA PRIVATE KEY-----\n{made_up(64)}\n-----END RSA PRIVATE KEY-----",
    f"postgres://app:{made_up(14)}@db.internal/app",
    f"Authorization: Bearer {made_up(40)}",
    f'api_key = "{made_up(32)}"',
    f"AWS_SECRET_ACCESS_KEY={made_up(40)}",
    *(
        f"{name}={made_up(32)}"
        for name in ("SECRET_KEY_BASE", "JWT_SIGNING_KEY", "API_KEY_PROD", "DB_PASS", "Pwd")
    ),
    f'api_key: str = "{made_up(30)}"',
    f"os.environ['API_KEY'] = '{made_up(30)}'",
    f"| API key | {made_up(30)} |",
    f"deploy --token {made_up(30)}",
    f"curl -s -u me:{made_up(30)} host",
    f"https://{made_up(40)}@host/a.git",
    "PGPASSWORD=kXmPqRvTzWbNcYdLfHgJ",
    "DB_PASSWORD=Autumn2031!Teal",
    f"hvs.{made_up(90)}",
]


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("wrap", ["Use {} here.", "export X='{}'", "`{}`", json.dumps])
def test_credentials_are_found_and_masked(key, wrap):
    text = "First line.\n" + (wrap(f"a\n{key}") if callable(wrap) else wrap.format(key))
    assert [finding.line for finding in secrets.scan(text)] == [2]
    assert max(key.replace("\n", " ").replace("@", " ").split(), key=len)[-12:] not in secrets.mask(text)


@pytest.mark.parametrize(
    "text",
    [
        "postgres://user:password@localhost/app",
        "postgres://postgres:postgres@db:5432/app",
        "https://user:${TOKEN}@example.com, amqp://guest:<password>@host, redis://:REDIS_PASSWORD@host",
        "AKIAIOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "sk-ant-your-key-goes-here-before-running",
        "token = os.environ['API_TOKEN']",
        "password: correct-horse-battery",
        "token: sha256_of_v2_payload",
        "api_key: <your key>",
        "secret = base64.b64decode(x); token = base64.urlsafe_b64encode(y)",
        "privateKey: Ed25519PrivateKeyV2, secret: k8s-prod-db-v2-creds",
        "postgres://postgres:mysecretpassword@localhost redis://:redis@localhost",
        "http://localhost:3000?email=a@b.com",
        "token_expires: 2027-01-05T10:00:00Z, token_url: /oauth/v2/token, token_limit = 1000000000000",
        "| Token | refreshed_on_every_request |",
        "token = self.get_id_of_a_user; apiKey: process.env.MY_API_KEY; secret: cfg.db.pwd_ref",
        "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
        "the task-management-and-scheduling-subsystem-overview at commit " + made_up(40, "0123456789abcdef"),
    ],
)
def test_placeholders_and_code_raise_no_alarm(text):
    assert secrets.scan(text) == []


@pytest.mark.parametrize("key", KEYS)
def test_a_credential_is_found_under_a_line_that_ends_in_a_letter(key):
    assert [finding.line for finding in secrets.scan(f"```text\n{key}\n```")] == [2]
