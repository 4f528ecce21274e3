"""Damaging a file at random."""

import re

ODD_TOKENS = ["", "0", "-1", "0.5", "1e25", "1e999", "9" * 19, "null", "true", "[]", "{}", '""', '"x"', '"\\ud800"']


def mutated(text, noise, token=r'("[^"]*"|[\d.]+|\n)', most_changes=12):
    """With some tokens swapped for odd ones, and now and then cut short."""
    pieces = re.split(token, text)
    for _change in range(noise.randint(1, most_changes)):
        pieces[noise.randrange(1, len(pieces), 2)] = noise.choice([*ODD_TOKENS, noise.choice(pieces[1::2])])
    return "".join(pieces[: noise.choice([None, None, None, noise.randrange(len(pieces))])])
