"""Whether a text is in English, which the checks that read wording need."""

from collections.abc import Collection

from groundtrace.values.words import FUNCTION_WORDS, word_set

# Frequent words of Spanish, German, French, Italian, Portuguese and Dutch that English does not share.
_OTHER_WORDS = word_set(
    """el la los las del que qué su sus es está están ha han hay sido por para con una un y en se lo al fue le tiene
    he tu te pedido gracias der die das und ist sind wurde wurden ihre ihr sie ich habe haben nicht ein eine für mit
    von zu dem den auf wird keine im es les des est été votre vous je pas une avec dans il di che è per sono stato
    não foi seu sua uma het een uw niet zijn"""
) - {"he"}
_SHARED_WITH_OTHERS = word_set("a an in no so was will me am also her d m s t re do on of")
_ENGLISH_WORDS = FUNCTION_WORDS - _SHARED_WITH_OTHERS


def is_english(words: Collection[str]) -> bool:
    """A text with too few words to tell counts as English."""
    present = set(words)
    if not _OTHER_WORDS.isdisjoint(present):
        other = len(_OTHER_WORDS & present)
        if other >= 2 and other > len(_ENGLISH_WORDS & present):
            return False
    if not _ENGLISH_WORDS.isdisjoint(present) and len(_ENGLISH_WORDS & present) > 1:
        return True
    foreign_letters = sum(len(word) for word in words if word > "\u036f" and word.isalpha())
    is_long_without_english = len(words) >= 12 and any(word.isalpha() and not word.isascii() for word in words)
    return not is_long_without_english and foreign_letters * 2 <= sum(len(word) for word in words if word.isalpha())


def has_another_language(words: set[str]) -> bool:
    """Whether a text is not in English, or has passages that are not."""
    return len(_OTHER_WORDS & words) >= 6 or not is_english(words) or sum(word > "\u036f" for word in words) >= 6
