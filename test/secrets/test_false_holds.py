"""What only speaks of credentials is not held."""

import base64
import random

import pytest

from gstack import secrets
from test.secrets.shapes import HEX, SURROUNDINGS, made_up

CHANCE = random.Random(2)
COMMIT = made_up(CHANCE, 40, HEX)
IDENTIFIER = made_up(CHANCE, 32)

HARMLESS = [
    "postgres://user:password@localhost/app",
    "postgres://postgres:postgres@db:5432/app",
    "https://user:${TOKEN}@example.com, amqp://guest:<password>@host, redis://:REDIS_PASSWORD@host",
    "AKIAIOSFODNN7EXAMPLE",
    "ghp_" + "x" * 36,
    "sk-ant-your-key-goes-here-before-running",
    "token = os.environ['API_TOKEN']",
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
    "| Password | PBKDF2-HMAC-SHA256 |",
    "Encryption key: AES-256-GCM/KMS",
    "postgres://shop:shop@db:5432/shop",
    "The password is hashed with Argon2id, and the token is base64url-encoded.",
    "password: ${{ secrets.DB_PASSWORD }}",
    "DB_PASSWORD=$(cat /run/secrets/db)",
    'password = "must be at least 12 characters"',
    "password_file: /run/secrets/db_password2",
    "mysql -u root -p shop; docker run -p 8080:80 mongo",
    "https://registry.test:8443/@scope/package",
    "InvalidPassword,\nCopyInResponse,\nFdwOutOfMemory,",
    "api-key: dGVzdC1hcGk...",
    f"The task-management-and-scheduling-overview at commit {COMMIT}",
    f"The token refresh was fixed in {COMMIT}",
    'GIT_AUTHOR_DATE="${BASE_DAY}T10:00:00"',
    f"https://github.com/npm/npm-packlist/commit/{COMMIT}",
    f"X-Hub-Signature: sha1={COMMIT}",
    f"https://docs.test/edit?resourcekey=0-{IDENTIFIER}",
    "postgresql://postgres.<ref>:<password>@db.<ref>.supabase.co:5432/postgres",
    "Peers are identified by `nodeID@host:port`",
    f"cache_key: {COMMIT}",
    f"public_key = {IDENTIFIER}",
    f"The request was req_{IDENTIFIER}",
    f"The token design is in https://docs.test/d/{IDENTIFIER}/edit",
    # Types, schemas, code and prose where a password of plain words could stand
    "password: required", "password: string", "token: str", "password: SecretStr", "password?: string;",
    "Password: hashed with bcrypt", "Password: minimum twelve characters", "**Password:** salted, then stored",
    "password:\n  type: string\n  format: password", "password:\nusername:", "DB_PASSWORD=\nDEBUG=verbose",
    "password: >\n  What the user typed\n  into the form", "Enter your password:\n\nWelcome",
    "password = form.password", "password = getpass()", "password: hashedPassword,", "password=raw_input)",
    "connect(user=user, password=password)", "password: z.string().min(8)", "password: Optional[str] = None",
    "def login(user, password,\n          remember, timeout):", "kind = visible ? 'password' : 'textarea'",
    "DB_PASSWORD=${X}", "DB_PASSWORD=${DB_PASSWORD:?unbound}", "POSTGRES_PASSWORD=postgres", "password: changeme",
    "PASSWORD=xxxx", "password: TODO", "--password PASSWORD", "--password is deprecated", "--password-stdin registry",
    "MIN_PASSWORD=12", "password_encryption = gssapi", "showPassword: toggle", "existingSecret: billing",
    'password: "Too short"', '"password": "Password"', "secret: stripe-api-key", "apiKey: 'sk-from-config'",
    "OPENAI_API_KEY=sk-test", 'token = "semicolon"', 'EOS_TOKEN="endoftext"', 'credentials: "same-origin"',
    "First pass: parser", "PWD=workspace", "SORT_KEY=surname", "MAX_TOKENS=100000", "cat /etc/passwd: daemon",
    "The password is wrong.", "The password is compromised.", "The password is guessable.",
    "A password is case-sensitive.", "The password is kept in Bitwarden.", "The secret is caching.",
    "Login: Google / GitHub", "mongo --eval x && mkdir -p backups", "docker run mongo -p 27017",
    "| Field | Type |\n|---|---|\n| password | varchar |", "| password | meaning |\n|---|---|",
    "| Field | Type |\n|---|---|\n| password | text |\n| nickname | text |",
    "| User | Password |\n|---|---|\n| admin | see vault |", "AKIA" + "YOURACCESSKEYID2",
    base64.b64encode(b"postgres://user:password@localhost/app").decode(),
    "Owners:\n- Password reset: Priya\n- API keys: Marcus\n- Webhook secret: platform-team",
    "Owners:\n- Signing key: Marcus", "Database password: infra-team", "Secret: per-endpoint, 32 random bytes.",
    "Password: single-use", "Secret: tenant-specific", f"Restore the token from commit: {COMMIT}",
    "The login is Google / GitHub", "Login for admins is email/password", "Ask ops@acme.io / PagerDuty",
    'getConnection(url, "shop", "password")', 'button.connect(self, "pressed", "on_press2")',
]  # fmt: skip


@pytest.mark.parametrize("surrounding", SURROUNDINGS)
def test_placeholders_code_and_prose_are_not_held(surrounding):
    assert [text for text in HARMLESS if secrets.scan(SURROUNDINGS[surrounding](text))] == []
