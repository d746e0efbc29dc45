"""Every shape is held, and wholly masked, in every surrounding."""

import functools
import random
import string

import pytest

from gstack import secrets
from test.secrets.shapes import SURROUNDINGS, made_up, samples, surviving_parts

mask = functools.cache(secrets.mask)


def placed(surrounding):
    """Yield each shape's name, its text in the surrounding, and its values."""
    for name, sample in samples(surrounding).items():
        if surrounding == "table" and name.startswith(("| Service", "user,password")):
            continue  # A table cannot stand in a cell.
        yield name, SURROUNDINGS[surrounding](sample.text), sample.values


@pytest.mark.parametrize("surrounding", SURROUNDINGS)
def test_every_shape_is_found(surrounding):
    assert [name for name, text, _ in placed(surrounding) if not secrets.scan(text)] == []


@pytest.mark.parametrize("surrounding", SURROUNDINGS)
def test_no_part_of_a_value_survives_masking(surrounding):
    leaking = [
        name
        for name, text, values in placed(surrounding)
        if any(surviving_parts(value, mask(text)) for value in values)
    ]
    assert leaking == []


@pytest.mark.parametrize("replacement", ["[secret]", " "])
@pytest.mark.parametrize("surrounding", SURROUNDINGS)
def test_masked_text_scans_clean(surrounding, replacement):
    assert [name for name, text, _ in placed(surrounding) if secrets.scan(mask(text, replacement))] == []


@pytest.mark.parametrize("surrounding", SURROUNDINGS)
def test_masking_keeps_line_numbers(surrounding):
    moved = [name for name, text, _ in placed(surrounding) if mask(text).count("\n") != text.count("\n")]
    assert moved == []


def test_a_value_is_masked_where_it_stands_again_without_its_name():
    leaking = [
        name
        for name, sample in samples("again").items()
        for value in sample.values[:1]
        if surviving_parts(value, secrets.mask(f"Type {value} there.\n\n{sample.text}\n\nThen{value}again."))
    ]
    assert leaking == []


def test_an_aws_pair_is_held_though_its_id_reads_like_words():
    secret = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=40))
    assert secrets.mask("AKIA" + f"STORMLANDERPOINT,{secret}") == "[secret],[secret]"


@pytest.mark.parametrize("template", ["{key}{gap}{secret}", "{secret}{gap}{key}"])
def test_an_aws_secret_is_found_400_characters_from_its_id(template):
    secret = made_up(random.Random(1), 40)
    assert secret not in secrets.mask(template.format(key="AKIA" + "Q7" * 8, gap=" " * 400, secret=secret))


def test_the_private_part_of_a_jwk_is_a_private_key():
    public, private = (made_up(random.Random(seed), 43) for seed in (1, 2))
    text = f'{{"kty": "EC", "x": "{public}",\n"d": "{private}"}}'
    assert secrets.scan(text) == [secrets.Finding(2, "private key")]
