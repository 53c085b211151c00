"""Every text that a traveller can be shown, in every language."""

import re
from pathlib import Path
from typing import get_args

import pytest

import kiosk_ui
from appliance.unit.settings import LaneSettings
from kiosk_ui.languages import NAMES, catalogue
from rules.checks import Prompt

PAGE = (Path(kiosk_ui.__file__).parent / "templates/traveller.html").read_text()
TEXTS = {*re.findall(r'_\("(.*?)"\)', PAGE), *(prompt.text for prompt in Prompt)}


def test_the_settings_offer_each_language():
    assert set(get_args(LaneSettings.model_fields["language"].annotation)) == set(NAMES)


@pytest.mark.parametrize("language", sorted(set(NAMES) - {"en"}))
def test_a_catalogue_translates_every_text_and_no_other(language):
    assert set(catalogue(language)) == TEXTS
    assert {text for text in TEXTS if catalogue(language)[text] == text} <= {"Privacy", "Start"}
