"""Credentials that their issuer marks, by a prefix or a fixed layout."""

import re
from collections.abc import Iterator
from functools import lru_cache

from gstack.secrets import values
from gstack.secrets.values import Span

# The kind, the fewest characters that follow a prefix, and the prefixes.
_PREFIXED = [
    ("GitHub token", 30, "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_"),
    ("GitLab token", 20, "glpat- gldt- glrt- glptt- glcbt- gloas- glft- glagent- GR1348941"),
    ("Anthropic key", 24, "sk-ant-"),
    ("OpenAI key", 24, "sk-proj- sk-svcacct- sk-admin- sk-"),
    ("Slack token", 17, "xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs- xapp-"),
    ("Stripe key", 16, "sk_live_ sk_test_ rk_live_ rk_test_ whsec_"),
    ("Google key", 24, "AIza GOCSPX- ya29."),
    ("npm token", 36, "npm_"),
    ("PyPI token", 40, "pypi-Ag"),
    ("Hugging Face token", 30, "hf_"),
    ("SendGrid key", 60, "SG."),
    ("gbrain token", 40, "gbrain_"),
    ("Linear key", 32, "lin_api_ lin_oauth_"),
    ("Docker token", 24, "dckr_pat_ dckr_oat_"),
    ("Atlassian token", 28, "ATATT ATCTT ATBB"),
    ("age key", 50, "AGE-SECRET-KEY-"),
    ("Vault token", 24, "hvs. hvb. hvr."),
    ("DigitalOcean token", 32, "dop_v1_ doo_v1_ dor_v1_"),
    ("Shopify token", 32, "shpat_ shpss_ shpca_ shppa_"),
    ("Supabase key", 24, "sbp_ sb_secret_"),
    ("Grafana token", 32, "glsa_ glc_"),
    ("Sentry token", 40, "sntrys_ sntryu_"),
    ("Tailscale key", 24, "tskey-"),
    ("Databricks token", 32, "dapi"),
    ("Doppler token", 40, "dp.pt. dp.st. dp.sa. dp.ct."),
    ("PlanetScale token", 32, "pscale_"),
    ("1Password token", 60, "ops_eyJ"),
    ("Fly.io token", 40, "fo1_ fm1r_ fm2_"),
    ("New Relic key", 27, "NRAK- NRII-"),
    ("Square token", 22, "sq0atp- sq0csp-"),
    ("model provider's key", 30, "gsk_ xai- pplx- r8_ nvapi- csk- tvly- pcsk_ lsv2_"),
    (
        "service token",
        30,
        "ntn_ figd_ PMAK- pul- rubygems_ xkeysib- bkua_ CCIPAT_ nfp_ phx_ pat-na1- pat-eu1-",
    ),
]

# The kind, lower-case texts of which one must occur (which spares compiling), and a pattern for the value.
_LAID_OUT = [
    ("JSON web token", ("eyj",), r"(?<![A-Za-z0-9])(?i:(eyJ[\w=-]{10,500}+\.ey[\w=-]{10,8000}+\.[\w.=-]{20,}))"),
    ("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/\w{1,12}/(?:\w{1,20}/){1,3}(\w{20,})"),
    ("Discord webhook", ("/api/webhooks/",), r"/api/webhooks/[0-9]{10,25}/([\w-]{40,})"),
    ("Teams webhook", ("incomingwebhook/",), r"(?i)IncomingWebhook/([\w/-]{32,})"),
    ("Zapier webhook", ("hooks.zapier.com",), r"hooks\.zapier\.com/hooks/catch/([0-9]{4,12}/\w{6,})"),
    ("Telegram token", (":aa",), r"(?i)(?<![0-9])([0-9]{6,12}:AA[\w-]{30,})"),
    ("Azure client secret", ("q~",), r"([\w~.-]{3}[0-9]Q~[\w~.-]{30,})"),
    ("Terraform token", (".atlasv1.",), r"(\w{14}\.atlasv1\.[\w=-]{40,})"),
    ("Google key", ("1//0",), r"(?<![\w/])(1//0[\w-]{40,})"),
    ("Mapbox token", ("sk.eyj",), r"(sk\.eyJ[\w.-]{40,})"),
]  # fmt: skip
# The same, looked for only in long runs of a token's characters.
_RUNS = [
    ("Discord token", r"(?<![\w-])([MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,})"),
    ("Airtable token", r"\b(pat[A-Za-z0-9]{14}\.[0-9a-f]{64})"),
    ("Mailchimp key", r"\b([0-9a-f]{32}-us[0-9]{1,2})\b"),
    ("Mailgun key", r"(?<![\w-])(key-[0-9a-f]{32})\b"),
]
_RUN = r"[A-Za-z0-9_.+/=~%-]{20,}"
_BODY = r"[A-Za-z0-9_-]++(?:[.+/%][A-Za-z0-9_+/%-]++)*+={0,2}"
_UNKNOWN_ISSUER = (
    r"(?<![\w./+#%-])(?<!base64,)_{0,2}+(?P<prefix>(?:(?:[a-z][a-z0-9]{0,11}|[A-Z][A-Z0-9]{1,11})[_-]){1,3}"
    r"|[A-Z]{4})(?P<body>[A-Za-z0-9][\w.+/-]{15,}+=*)"
)
_SECRET_WORDS = frozenset(["sk", "pat", "secret", "token", "tok", "apikey", "api"])
# Prefixes of identifiers, public keys and digests, which look just like tokens.
_PUBLIC_WORDS_TEXT = """
    pk pub public publishable phc id msg req toolu srvtoolu call chatcmpl resp run thread asst file batch
    session user org cus sub price prod acct evt pi ch cs dpl prj team addr sha1 sha256 sha384 sha512
"""
_PUBLIC_WORDS = frozenset(_PUBLIC_WORDS_TEXT.split())
_PUBLIC_BEGINNING = "AAAA|MI[IG]|MFkw|ME[QUY]CI|JVBER|UEsDB"  # Public keys, signatures, PDF and ZIP in Base64
_AWS_ID = r"(?!.*(?:YOUR|ACCESS|KEYID|(.)\1{5}))[A-Z2-7]+"  # As issued, even if it happens to read like words
_PAIRING_DISTANCE = 400


def _fold(text: str) -> str:
    """Return the text as a slug would spell it."""
    return text.lower().replace("_", "-")


def _index_prefixes() -> dict[str, list[tuple[str, str, int]]]:
    index: dict[str, list[tuple[str, str, int]]] = {}
    for kind, length, prefixes in _PREFIXED:
        for prefix in prefixes.split():
            index.setdefault(_fold(prefix)[:3], []).append((prefix, kind, length))
    return index


_BY_FIRST_LETTERS = _index_prefixes()


def find(text: str, lowered: str) -> Iterator[Span]:
    """Yield the tokens in the text."""
    for kind, signs, pattern in _LAID_OUT:
        if any(sign in lowered for sign in signs):
            yield from _matches(kind, pattern, text, 0, len(text))
    if "akia" in lowered or "asia" in lowered:
        yield from _aws_pairs(text)
    for run in re.finditer(_RUN, text):
        yield from _prefixed(run[0], run.start())
        if re.search("[A-Za-z0-9]{12}", run[0]) and not run[0].isalpha() and re.search("[0-9A-Z]", run[0]):
            for kind, pattern in _RUNS:
                yield from _matches(kind, pattern, text, *run.span())
            yield from _of_unknown_issuer(text, *run.span())


def _matches(kind: str, pattern: str, text: str, start: int, end: int) -> Iterator[Span]:
    for match in re.compile(pattern).finditer(text, start, end):
        if not values.is_placeholder(match[1]) and len(set(match[1][-16:])) > 3:
            yield Span(*match.span(1), kind, match[1])


def _prefixed(run: str, offset: int) -> Iterator[Span]:
    folded = _fold(run)
    taken_until = 0
    for word in re.finditer("(?:(?<![a-z])|(?<=%[0-9][a-f]))(?=[a-z])", folded):
        start = word.start()
        if start < taken_until:
            continue
        for prefix, kind, length in _BY_FIRST_LETTERS.get(folded[start : start + 3], []):
            if not folded.startswith(_fold(prefix), start):
                continue
            body_start = start + len(prefix)
            beginning = run[body_start : body_start + values.JUDGED_LENGTH]
            if _is_token_body(beginning, length) and (body := re.compile(_BODY).match(run, body_start)):
                taken_until = body.end()
                yield Span(offset + start, offset + body.end(), kind, body[0])
                break


@lru_cache(maxsize=256)
def _is_token_body(text: str, length: int) -> bool:
    body = re.match(_BODY, text)
    if not body or len(body[0]) < length or values.is_placeholder(body[0]):
        return False
    if re.match("[a-z]{4,}[/-]", body[0]) and not values.is_mixed(body[0]):  # A package's name, then a hash
        return False
    return values.is_random(
        re.sub("^[0-9-]{12,}-", "", body[0])[: length + 24]
    )  # Less leading account numbers


def _of_unknown_issuer(text: str, start: int, end: int) -> Iterator[Span]:
    """Yield what is laid out as most issuers lay tokens out: a short prefix, then a long random part."""
    for match in re.compile(_UNKNOWN_ISSUER).finditer(text, start, end):
        prefix, body = match["prefix"], match["body"].rstrip(".")
        if _is_unknown_token(prefix, body[: values.JUDGED_LENGTH]) and not _is_in_block(text, start, end):
            yield Span(match.start("prefix"), match.start("body") + len(body), "service token", body)


def _is_unknown_token(prefix: str, body: str) -> bool:
    words = re.findall("[a-z0-9]+", prefix.lower())
    if words[0] in _PUBLIC_WORDS or words[-1] in ("pk", "public", "id"):
        return False
    if re.match(_PUBLIC_BEGINNING, prefix + body):
        return False
    if re.search(r"\.[a-z]{2,4}$|/[a-z.-]{3,}(?:/|$)", body) or values.is_placeholder(
        prefix + body
    ):  # A path
        return False
    pieces = re.findall("[A-Za-z0-9]+", body)
    random_part = "".join(piece for piece in pieces if not values.is_readable(piece))
    if len(random_part) < 16 or not values.is_random(body):
        return False
    if prefix.isalpha():
        return len(body) >= 36 and values.is_mixed(body)
    if _SECRET_WORDS.intersection(words) and prefix.endswith("_"):
        return True
    if re.fullmatch("[0-9a-f]+", random_part):  # After a word, this is the hash of what the word names.
        return (
            len(random_part) >= 40
            and len(prefix) > 2
            and prefix.endswith("_")
            and not any(map(values.is_word, words))
        )
    if values.is_mixed(random_part):
        return len(random_part) >= 26
    return len(random_part) >= 32


def _is_in_block(text: str, start: int, end: int) -> bool:
    """Return whether the run is one of several lines of Base64, as in a certificate."""
    above = re.search(r"[A-Za-z0-9+/]{40}[\s>]{1,20}\Z", text[max(0, start - 60) : start])
    below = re.match(r"\r?\n[ >]{0,20}[A-Za-z0-9+/]{40}", text[end : end + 62])
    return bool(above or below) and "_" not in text[start:end]


def _aws_pairs(text: str) -> Iterator[Span]:
    """Yield each access key id and the secrets near it, which have no mark of their own."""
    searched_until = 0
    for key in re.finditer(r"((?:AKIA|ASIA)[A-Z0-9]{16}|(?<![a-z])a[ks]ia[a-z0-9]{16})(?![A-Za-z0-9])", text):
        if values.is_placeholder(key[1]):
            continue
        key_span = Span(*key.span(), "AWS access key", key[1][4:])
        if values.is_random(key[1][4:]) or re.fullmatch(_AWS_ID, key[1]):
            yield key_span
        start = max(searched_until, key.start() - _PAIRING_DISTANCE - 40)
        searched_until = max(searched_until, key.end() + _PAIRING_DISTANCE)
        nearby = re.compile("[A-Za-z0-9+/]{40}").finditer(text, start, searched_until + 40)
        for beginning in nearby:
            if beginning.start() < start:
                continue
            secret = re.compile("[A-Za-z0-9+/]+=*").match(text, beginning.start())
            assert secret
            start = secret.end()
            searched_until = max(searched_until, start)
            if values.is_random(secret[0]) and not re.fullmatch("[0-9a-f]+", secret[0]):
                yield key_span
                yield Span(*secret.span(), "AWS secret key", secret[0])
