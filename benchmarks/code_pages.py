"""Count the plans in legacy code pages that are read right, refused and garbled.

    python -m benchmarks.code_pages /usr/share/locale [--tuning]

The plans are drawn from a folder of gettext catalogues. Half of the messages are for tuning, and half for the score.
"""

import argparse
import contextlib
import functools
import gettext
import random
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from gstack import files
from gstack.errors import GstackError

LANGUAGES = {
    "cp1252": "de fr es pt it sv da nl fi ca nb is",
    **{"cp1250": "pl cs hu ro hr sl sk", "cp1251": "ru uk bg", "cp1253": "el", "cp1254": "tr"},
    **{"cp1255": "he", "cp1256": "ar", "cp1257": "lt lv et", "cp874": "th", "koi8-r": "ru", "koi8-u": "uk"},
    **{"iso8859-2": "pl cs hu", "iso8859-5": "ru", "iso8859-7": "el", "iso8859-15": "fr et"},
    **{"cp437": "de sv", "cp850": "fr pt es", "cp852": "pl cs", "cp866": "ru"},
    **{"mac-roman": "de fr es", "mac-cyrillic": "ru"},
    **{"gbk": "zh_CN", "big5": "zh_TW", "shift_jis": "ja", "euc_jp": "ja", "euc_kr": "ko"},
}
REPEATS = 20


@functools.cache
def messages(folder: Path, half: int, of_names: bool) -> dict[str, str]:
    """Return a language's translations by their English. The catalogues `iso_*` name places and languages."""
    found: dict[object, str] = {}
    for file in sorted(folder.glob("LC_MESSAGES/*.mo")):
        if file.name.startswith("iso_") == of_names:
            with contextlib.suppress(OSError, ValueError, LookupError), file.open("rb") as stream:
                found |= vars(gettext.GNUTranslations(stream))["_catalog"]
    return {
        english: " ".join(text.split())
        for english, text in found.items()
        if isinstance(english, str) and zlib.crc32(english.encode()) % 2 == half
    }


def sentences(texts: list[str]) -> list[str]:
    return [text for text in texts if 30 < len(text) < 200 and not re.search("%|--|[\0-\x1f]", text)]


def plans(locales: Path, half: int) -> Iterator[tuple[str, str, str]]:
    """Return each plan's kind, code page and text."""
    draw = random.Random(half)
    english = list(filter(str.isascii, sentences(list(messages(locales / "fr", half, False)))))
    for code_page, languages in LANGUAGES.items():
        for language in languages.split():
            native = sentences(list(messages(locales / language, half, False).values()))
            names = " ".join(messages(locales / language, half, True).values()).split()
            native, names = (
                [text for text in texts if not text.isascii() and _fits(text, code_page)]
                for texts in (native, names)
            )
            for _ in range(REPEATS):
                for count in (1, 3, 20):
                    if len(native) >= count:
                        yield "in its language", code_page, "\n".join(draw.sample(native, count))
                if names:
                    lines = [*draw.sample(english, 10), *draw.choices(names, k=draw.choice([1, 3]))]
                    yield "English with names", code_page, " ".join(draw.sample(lines, len(lines)))


def _fits(text: str, code_page: str) -> bool:
    return text.encode(code_page, "replace").decode(code_page) == text


def main() -> None:
    parser = argparse.ArgumentParser(description="Count the plans that are read right, refused and garbled.")
    parser.add_argument("locales", type=Path)
    parser.add_argument("--tuning", action="store_true", help="use the half that the rules were tuned on")
    arguments = parser.parse_args()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for kind, code_page, body in plans(arguments.locales, half=0 if arguments.tuning else 1):
        text = f"# Plan\n\n{body}\n"
        try:
            outcome = "right" if files.decode(text.encode(code_page), "plan") == text else "garbled"
        except GstackError:
            outcome = "refused"
        counts[f"{'Windows-1252' if code_page == 'cp1252' else 'Another code page'}, {kind}"][outcome] += 1
    for row, count in counts.items():
        print(f"{row}: {count['right']} right, {count['refused']} refused, {count['garbled']} garbled")


if __name__ == "__main__":
    main()
