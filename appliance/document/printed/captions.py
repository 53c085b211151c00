"""The words of a document's captions, in the three languages of Doc 9303."""

from rapidfuzz import fuzz, process

from rules.names import name_key, words_of

_NAMING = {
    "surname": ("SURNAME", "APELLIDOS", "FAMILYNAME", "LASTNAME"),
    "given_names": ("GIVENNAME", "PRENOMS", "NOMBRES", "FIRSTNAME"),
}
_WORDS = """
    passport passeport pasaporte type tipo code codigo country pays pais issuing state emetteur
    no number numero document surname name names nom nombre nombres apellidos given prenom prenoms
    family first last nationality nationalite nacionalidad date fecha birth naissance nacimiento
    place lieu lugar sex sexe sexo issue delivrance expedicion expiry expiration caducidad authority
    autorite autoridad signature firma holder holders bearer titulaire titular personal personnel
    height taille identity card of de du d s la del and
"""
_CAPTION_WORDS = frozenset(map(name_key, _WORDS.split()))
_ALIKE = 80


def is_caption_for(field: str, text: str) -> bool:
    joined = "".join(words_of(text))
    return len(joined) > 5 and any(fuzz.partial_ratio(w, joined) > _ALIKE for w in _NAMING[field])


def has_caption_word(text: str) -> bool:
    words = (name_key(word) for word in words_of(text) if len(word) > 2)
    return any(
        process.extractOne(w, _CAPTION_WORDS, scorer=fuzz.ratio, score_cutoff=85) for w in words
    )


def is_all_caption(text: str) -> bool:
    words = words_of(text)
    return any(len(word) > 2 for word in words) and {*map(name_key, words)} <= _CAPTION_WORDS
