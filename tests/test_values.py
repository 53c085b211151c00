"""Dates, amounts and names, as documents print them."""

from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from appliance.document.printed.dates import dates_in
from appliance.values.amounts import parse_amount
from appliance.values.dates import parse_date
from appliance.values.spelling import AmbiguousError, convention
from rules.names import same_name, spellings

LATEST = date(2045, 12, 31)
LOCALES = ["en_GB", "en_US", "de_DE", "fr_FR", "nl_NL", "es_ES", "pl_PL", "sv_SE", "ru_RU", "ar_EG"]
DAYS = st.dates(date(1950, 1, 1), date(2040, 12, 31))


@given(DAYS, st.sampled_from(LOCALES), st.sampled_from(["short", "medium", "long"]))
def test_a_date_as_cldr_writes_it_is_read_back(day, locale, length):
    assert parse_date(format_date(day, length, locale), convention(locale), LATEST) == day


@given(st.integers(-(10**11), 10**11), st.sampled_from([*LOCALES, "de_CH", "en_IN", "fa_IR"]))
def test_an_amount_as_cldr_writes_it_is_read_back(cents, locale):
    amount = Decimal(cents).scaleb(-2)
    text = format_decimal(amount, "#,##0.00", locale, numbering_system="default")
    assert parse_amount(text, convention(locale)) == amount


@pytest.mark.parametrize(
    ("text", "locale", "day"),
    [
        # The first days of 1445 AH and of 1403 SH, and the leap day of 1403 SH.
        ("١٤٤٥/٠١/٠١", "ar_SA", "2023-07-19"),
        ("1/1/1445 هـ", "en_GB", "2023-07-19"),
        ("۱۴۰۳/۰۱/۰۱", "fa_IR", "2024-03-20"),
        ("1403/12/30", "fa_IR", "2025-03-20"),
        ("2020-04-03 00:00:00", "en_US", "2020-04-03"),
        ("25/04/2020", "", "2020-04-25"),
        ("3rd April 2020", "", "2020-04-03"),
        ("15/06/2567", "th_TH", "2024-06-15"),
        ("3.IV.2020", "", "2020-04-03"),
        ("2020年4月3日", "ja_JP", "2020-04-03"),
    ],
)
def test_other_digits_calendars_and_spellings(text, locale, day):
    assert str(parse_date(text, convention(locale), LATEST)) == day


@pytest.mark.parametrize(
    ("text", "locale"),
    [("03/04/2020", ""), ("03/04/2020", "en"), ("1403/01/01", "de_DE"), ("15/06/45", "ar_SA")],
)
def test_an_ambiguous_date_is_not_guessed(text, locale):
    with pytest.raises(AmbiguousError):
        parse_date(text, convention(locale), LATEST)


@pytest.mark.parametrize(
    ("text", "locale"),
    [
        ("04/25/2020", "de_DE"),
        ("1402/12/30", "fa_IR"),
        ("30.02.2020", "de_DE"),
        ("平成12年5月1日", "ja_JP"),
    ],
)
def test_an_impossible_date_is_refused(text, locale):
    with pytest.raises(ValueError, match="not a date"):
        parse_date(text, convention(locale), LATEST)


@pytest.mark.parametrize(
    ("text", "locale", "amount"),
    [
        ("1.234", "de_DE", "1234"),
        ("1.234", "en_GB", "1.234"),
        ("(€ 1,234.50)", "", "-1234.50"),
        ("12,50-", "de_DE", "-12.50"),
        ("12.50 DR", "en_GB", "-12.50"),
        ("12.50 CR", "en_GB", "12.50"),
        ("EUR -7,-", "nl_NL", "-7"),
        ("12,34,567.00", "en_IN", "1234567"),
    ],
)
def test_signs_currencies_and_groups(text, locale, amount):
    assert parse_amount(text, convention(locale)) == Decimal(amount)


def test_three_digits_after_a_sign_are_ambiguous_with_no_locale():
    with pytest.raises(AmbiguousError, match=r"1234 or 1\.234"):
        parse_amount("1,234", convention(""))


@given(st.text("0123456789.,/- ()٫٬٣MAYهـ", max_size=14), st.sampled_from(["", *LOCALES]))
def test_any_text_gives_a_value_or_a_value_error(text, locale):
    for parse, kind in ((lambda *a: parse_date(*a, LATEST), date), (parse_amount, Decimal)):
        try:
            assert isinstance(parse(text, convention(locale)), kind)
        except ValueError as error:
            assert str(error).startswith("it")
    assert all(1 <= each.day <= 31 for each in dates_in(text))


@pytest.mark.parametrize(
    "text",
    [
        *("12 AUG/AOÛT 74", "12 08 1974", "12.08.74", "1974-08-12", "12 SIE/AUG 1974"),
        *("12 8月/AUG 1974", "12 ELO 1974", "12 AĞU/AUG 1974", "AUG 12, 1974", "12 SRP 1974"),
    ],
)
def test_a_passports_date_in_any_language_or_in_two(text):
    [found] = dates_in(text)
    assert found.is_day(1974, 8, 12) and not found.is_day(1974, 9, 12)


@pytest.mark.parametrize("locale", ["hi_IN", "th_TH", "bn_BD", "ta_IN", "fi_FI", "el_GR", "hr_HR"])
def test_no_months_name_is_taken_for_another(locale):
    for day in (date(2020, month, 15) for month in range(1, 13)):
        for text in (format_date(day, "d MMMM y", locale), f"{day:%d %b %Y}"):
            assert parse_date(text, convention(locale), LATEST) == day


@pytest.mark.parametrize("text", ["1.5万", "5 млн", "50¢", "100.00 DBT"])
def test_an_unknown_unit_is_not_dropped(text):
    with pytest.raises(ValueError, match="not an amount"):
        parse_amount(text, convention("en_US"))


def test_two_dates_may_share_a_line():
    assert [each.year for each in dates_in("12 08 2020 11 08 2030")] == [2020, 2030]


def test_a_personal_number_is_no_date():
    assert dates_in("120874-1178") == []


def test_transliteration_follows_doc_9303():
    assert spellings("MÜLLER") == {"MUELLER", "MULLER", "MUXXLLER"}
    assert "THORSDOTTIR" in spellings("ÞÓRSDÓTTIR")
    assert same_name("O'Connor-Weiß", "OCONNOR WEISS") and same_name("Anna", "ANNA MARIA")
    assert not same_name("Ann", "ANNA") and not same_name("", "ANNA")
    assert not same_name("Michael", "MICHAL")
