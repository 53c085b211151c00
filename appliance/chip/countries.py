"""A state has three letters in an MRZ, and two in a certificate."""

from iso3166 import countries_by_alpha3

_COUNTRIES = {code: (country.alpha2,) for code, country in countries_by_alpha3.items()} | {
    "D": ("DE",),
    "EUE": ("EU",),
    "RKS": ("KS", "XK"),
    **dict.fromkeys(["UNO", "UNA", "UNK"], ("UN", "ZZ")),
    "HKG": ("HK", "CN"),
    "MAC": ("MO", "CN"),
    "UTO": ("UT",),
}


def is_of_state(country: str, state: str | None) -> bool:
    return country in _COUNTRIES.get(state or "", ())
