"""What only speaks of credentials is not held."""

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
]


@pytest.mark.parametrize("surrounding", SURROUNDINGS)
def test_placeholders_code_and_prose_are_not_held(surrounding):
    assert [text for text in HARMLESS if secrets.scan(SURROUNDINGS[surrounding](text))] == []
