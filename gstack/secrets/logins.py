"""Passwords that their place gives away: in an address, or among the arguments of a known command."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from gstack.secrets import labels, values, wordy
from gstack.secrets.labels import Label
from gstack.secrets.values import Span

# The password runs to the last `@`, since people leave `@`, `/`, `?` and `#` in it unescaped.
_URL_LOGIN = r"://([^\s:/\[]{0,100}+):((?:(?!://|\",)\S){1,200})@([\w\[${<][\w.-]{0,100})"
_URL_TOKEN = r"://([\w-]{20,200}+)(?::(?:x-oauth-basic)?)?@\w"
_BARE_LOGIN = r"(?<![\w/:.-])\w{2,40}+[:/](?!//)(\S{7,100})@(?:tcp\(|//|[a-z][\w.-]{1,100}:[0-9]{2})"
_ARGUMENTS = r"(?:[^\n]|(?<=\\)\n|(?<=\\\r)\n){0,200}?"
_USER = r"[\w.@\\-]{1,60}"
_CALL_ARGUMENT = r"\s{0,40}+(?:\"[^\"\n]{0,200}+\"|'[^'\n]{0,200}+'|[\w$.]{1,60}+),"
_AFTER_EMAIL = r"\w@[\w-]{1,60}+\.[\w.-]{2,60}+`? / (?=`?\w)"

# Lower-case texts of which one must occur, and a pattern that ends where the password starts.
_BEFORE_PASSWORD = [
    (("mysql", "mariadb", "7z "), rf"(?:mysql|mariadb|7z ){_ARGUMENTS}\s-p(?=\S)"),
    (("sshpass", "login ", "mongo"), rf"(?:sshpass|login(?= )|mongo){_ARGUMENTS}\s-p ?"),
    (("redis-cli",), rf"redis-cli{_ARGUMENTS}\s-a "),
    (("sqlcmd", "zip ", "mosquitto_"), rf"(?:sqlcmd|zip|mosquitto_){_ARGUMENTS}\s-P ?"),
    (("ldap",), rf"ldap[a-z]{{3,8}}{_ARGUMENTS}\s-w "),
    (("curl", "http "),
     rf"(?:curl|http(?= )){_ARGUMENTS}\s(?:-[a-zA-Z]{{0,3}}u|--user|-a)[ =]?['\"]?{_USER}:"),
    (("curl",), rf"curl{_ARGUMENTS}\s(?:-u|--user) ['\"]?(?=[\w-]{{20,100}}:['\"]?\s)"),
    (("htpasswd",), r"htpasswd -[a-zA-Z]{0,3}b[a-zA-Z]{0,3} \S{1,100} \S{1,60} "),
    (("machine ",), r"\slogin \S{1,100}\s{1,20}password +"),
    (("identified ",), r"IDENTIFIED (?:WITH \w{1,40} )?BY |identified (?:with \w{1,40} )?by (?=['\"])"),
    (("securestring",), r"(?i)ConvertTo-SecureString (?:-String )?"),
    (("--password-stdin", "--with-token"),
     r"echo (?:-n )?(?=\S{3,200} ?\|[^\n]{0,100}--(?:password-stdin|with-token))"),
    (("chpasswd",), rf"echo ['\"]?{_USER}:(?=\S{{7,200}} ?\|[^\n]{{0,10}}chpasswd)"),
    (("auth", "login(", "credential("),
     rf"(?i)(?:auth ?= ?|auth|login|credential)\([\"']{_USER}[\"'], ?(?=[\"'])"),
    (("connect", "datasource(", "pdo(", "mysqli(", "sequelize("),
     rf"(?:getConnection|(?:mysqli?_|DBI->|pymysql\.|MySQLdb\.)connect|DataSource|PDO|mysqli|Sequelize)"
     rf"\((?:{_CALL_ARGUMENT}){{2}}\s{{0,40}}+(?=[\"'])"),
    (("login", "creds", "credentials"),
     rf"(?i)(?:login|creds|credentials)(?: (?:for|to|on)(?: [\w.-]{{1,30}}){{1,3}}?)?"
     rf"(?::\**|\**:| (?:is|are):?) `?{_USER}`?(?: ?/ ?|:)(?!/)"),
    ((":5432:",), r":5432:[\w*-]{1,60}:[\w*-]{1,60}:"),
]  # fmt: skip
# Where a plain word is no password: in another command's `-p`, and in `Login: Google / GitHub`
_OTHER_MEANING = (
    r"&&|[;|`]|mkdir|\s-(?:name|type) "
    r"|^(?i:login|creds|credentials)(?:[:*]| (?:is|are|for|to|on)\b)(?!.*(?:admin|root|@))"
)
_NAMED_AFTERWARDS = (
    r"(?<!\S)(?=\S{5,200}+ (?:as|is) (?:the|your|its|my|our) "
    r"(?:\w{1,20} )?(password|key|token|secret)(?![a-z]))"
)
_MARKED_WORD = r"[\"'“]|[A-Za-z]{4,20}[0-9]"  # By quotes or a number, unlike "a birthday as the password"


def find(text: str, lowered: str) -> Iterator[Span]:
    """Yield the passwords in addresses and commands."""
    if "@" in text:
        yield from _in_addresses(text)
    for signs, pattern in _BEFORE_PASSWORD:
        if any(sign in lowered for sign in signs):
            taken_until = 0
            for match in re.finditer(pattern, text):
                if match.end() >= taken_until and (span := _password_after(match)):
                    taken_until = span.end
                    yield span
    if re.search(r" (?:as|is) \w{2,4} (?:\w{1,20} )?(?:password|key|token|secret)", lowered):
        for match in re.finditer(_NAMED_AFTERWARDS, lowered):
            label = Label.PASSWORD if match[1] == "password" else Label.SECRET
            span = labels.read_value(text, match.start(), label, is_loose=True)
            if not span and label == Label.PASSWORD and re.compile(_MARKED_WORD).match(text, match.start()):
                span = wordy.password_at(text, match.start(), wordy.Place.SENTENCE, label)
            if span:
                yield span


def _password_after(command: re.Match[str]) -> Span | None:
    text, start = command.string, command.end()
    if span := labels.read_value(text, start, Label.PASSWORD):
        return span
    if re.search(_OTHER_MEANING, command[0]):
        return None
    span = wordy.password_at(text, start, wordy.Place.SETTING, Label.PASSWORD)
    if not span or span.secret.isdigit():  # A port
        return None
    return span


def _in_addresses(text: str) -> Iterator[Span]:
    for match in re.finditer(_URL_LOGIN, text):
        if _is_url_password(*match.groups()):
            yield Span(*match.span(2), "password in a URL", f"{match[2]}\n{unquote(match[2])}")
    for match in re.finditer(_URL_TOKEN, text):
        if values.is_random(match[1]) and not values.is_placeholder(match[1]):
            yield Span(*match.span(1), "token in a URL", match[1])
    for match in re.finditer(_AFTER_EMAIL, text):
        if span := labels.read_value(text, match.end(), Label.PASSWORD, is_loose=True):
            yield span
    if re.search(r"@(?:tcp\(|//|[a-z][\w.-]{1,100}+:[0-9]{2})", text):
        for match in re.finditer(_BARE_LOGIN, text):
            if "://" not in match[1] and "@sha256" not in match[0] and values.is_strong_password(match[1]):
                yield Span(*match.span(1), "password in a URL", match[1])


def _is_url_password(user: str, password: str, host: str) -> bool:
    if len(password) < 3 or password in (user, "x-oauth-basic"):
        return False
    if re.match(
        r"(?:[0-9]{2,5}|\$?\{\w+\}|\$[A-Z_]+|<?port>?)[/?#]", password
    ):  # A port, and an `@` further on
        return bool(re.search("[A-Z]", password)) and "=" not in password and values.is_random(password)
    before_host = re.split(r"@[a-z][a-z0-9.<>-]{3,}[:/]", password)[0]
    if values.is_placeholder(before_host) or values.is_stock_password(before_host):
        return False
    if re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+|\[[\w-]+\]", password):
        return False
    if values.is_password(password):
        return True
    if host == "host" or "example" in host:
        return False
    return host not in ("localhost", "127.0.0.1", "db") or wordy.is_chosen(password, wordy.Place.SETTING)
