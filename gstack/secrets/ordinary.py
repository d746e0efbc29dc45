"""The words that stand after a credential's name when a text describes it, and does not give it.

Nothing in the letters of `sunshine` tells it from `required`. But what people say of a password is a small
vocabulary, and what they choose as one is not, so the first is listed here.
"""

import re

_GRAMMAR = """
    a an the this that these those it its they them their there here we us our you your yours my mine his her
    i me he she who what when where which why how whatever whichever and or but nor if else then than so as
    because unless until while whether of in on at to by for from with without into onto over under via per
    about above below before after between within inside outside through up down out off is are was were be been
    being has have had do does did can cannot may might must shall should will would not no yes never always
    also only just still now yet again once twice too very any all both each every either neither some such
    more most less least many much few one two three first second last next other another same itself etc
    anything nothing something everything anywhere elsewhere nowhere somewhere instead later today already
"""
_TYPES = """
    str string strings text char varchar nvarchar bytes bytea byte blob binary buffer int integer number float
    bool boolean true false null nil none undefined void unknown object array list dict map tuple type enum
    option optional maybe function func callback callable promise async await self cls new const var let return
    symbol uuid hex base json yaml jwt pem utf ascii unicode schema struct class interface nan
"""
_QUALITIES = """
    required mandatory necessary empty blank missing absent present set unset reset valid invalid correct incorrect
    wrong right bad good ok okay fine weak strong short long small large big simple complex easy hard safe unsafe
    secure insecure plain plaintext cleartext clear raw hidden shown known given taken chosen forgotten written
    stolen broken sent kept held read lost gone left put built made found seen done spent unique random static
    dynamic public private personal sensitive visible ready live stale fresh old current previous original initial
    different identical equal available active inactive temporary permanent common standard default custom
    auto automatic manual enough sufficient important local remote global internal external opaque mutable
    readonly open free high low medium full real actual possible legacy obsolete separate due pending wise
    enabled disabled hashed encrypted masked omitted provided stored expired changed generated removed needed
    insensitive arbitrary best better worse fast slow cheap numeric alphanumeric lowercase uppercase
"""
_SUBJECT = """
    user users username name login logon email account admin administrator root guest owner client server
    host hostname port db database service app application api auth oauth basic bearer digest session cookie header
    body form field input output value values val data param params parameter arg args argument flag options opts
    config settings env environment variable file path url stdin prompt ask query request req response res result
    hash salt bcrypt scrypt argon pbkdf sha md scram hmac aes rsa encryption signing sign access refresh id ssh
    vault keychain keyring manager store storage bitwarden lastpass doppler ssm kms sso ldap smtp proxy mfa otp
    length min max minimum maximum size char chars characters letters digits policy rule rules rotation
    description label title message error errors warning status state check validation authentication verification
    confirm confirmation change update forgot enter create delete get use see show hide match matches fail fails
    pass passes work works need needs support supports include omit allow deny skip ignore inherit generate
    recovery protection security strength part step note todo tbd tbc fixme na unchanged insert paste goes
    write rotate copy expires requires provide specify
"""
_STAND_INS = """
    foo bar baz qux foobar abc abcd abcdef xyz asdf blah test testing demo sample fake mock stub dev development
    prod production staging ci temp tmp super top shh shhh shhhh shhhhh hush postgres postgresql mysql mariadb redis
    mongo mongodb docker
"""
_CREDENTIALS = """
    password passwords passwd passphrase pass pwd pw secret secrets token tokens key keys apikey credential
    credentials creds passwort passe contraseña senha пароль
"""
_GRAMMAR_WORDS = frozenset(_GRAMMAR.split())
_CREDENTIAL_WORDS = frozenset(_CREDENTIALS.split())
_WORDS = frozenset((_GRAMMAR + _TYPES + _QUALITIES + _SUBJECT + _STAND_INS + _CREDENTIALS).split())
_COUNTING = r"[0-9]{1,3}|0+|0?1234(?:5|56|567|5678|56789)?"


def words_of(value: str) -> list[str]:
    """Return the words and numbers of a name or a phrase, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|[0-9]+", value)]


def is_ordinary(word: str) -> bool:
    """Return whether a word in lower case is one of those that describe a credential or stand in for one."""
    stem = re.sub("(?<=..)(?:pass(?:word)?|secret|token|key)$", "", word)
    return len(word) < 2 or word in _WORDS or stem in _WORDS or bool(re.fullmatch(_COUNTING, word))


def is_stand_in(words: list[str]) -> bool:
    """Return whether a value's words name a credential, as `stripe-api-key` does, or say that it is none."""
    if all(map(is_ordinary, words)) or words[-1] in _CREDENTIAL_WORDS:
        return True
    return not {"test", "fake", "mock", "stub", "xxx", "xxxx"}.isdisjoint(words)


def is_remark(words: list[str], share: float) -> bool:
    """Return whether the words are joined by grammar, or more than this share of them are ordinary."""
    return not _GRAMMAR_WORDS.isdisjoint(words) or sum(map(is_ordinary, words)) > share * len(words)


def is_participle(word: str) -> bool:
    """Return whether the word ends as `salted` does."""
    return bool(re.search("[a-z]{3}(?<!e)ed$", word))


def is_qualifier(value: str) -> bool:
    """Return whether the value is a compound that describes, as `per-endpoint` and `tenant-specific` do."""
    first, last = "per|non|auto|self|single", "specific|scoped|based|wide|only|level|side"
    return bool(re.fullmatch(f"(?:{first})-[a-z]+|[a-z]+-(?:{last})", value.lower()))


def is_team(value: str) -> bool:
    """Return whether the value names a team, as `platform-team` does."""
    return bool(re.fullmatch("(?:[a-z]+-)+(?:team|squad|guild|ops|eng|oncall)|team-[a-z]+", value.lower()))


def is_derived(word: str) -> bool:
    """Return whether the word ends as participles and most adjectives, adverbs and abstract nouns do."""
    endings = "ing|(?<!f)ly|[ai]ble|ive|al|ous|ful|less|ent|ic|[ao]ry|tion|sion|ity"
    return is_participle(word) or bool(re.search(f"[a-z]{{3}}(?:{endings})$", word))
