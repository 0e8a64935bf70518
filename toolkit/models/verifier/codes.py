"""What the verifier knows of a word or a sentence, as small numbers. Saved models depend on every one of them.

A word has two codes: its *class*, which is the same for every intent, and its *relation* to the intent being judged.
A whole sentence may have a *verdict*. Each of the three ranges ends with the code of whatever has no entry.
"""

# Verdicts, for sentences that the user gave and that the network alone would judge wrongly.
ACCEPTED, REFUSED, NO_VERDICT = range(3)

# Relations. Most come in grades: how many of the intent's examples have the word that it rests on.
GRADES = 4
SEEN = NO_VERDICT + 1  # in the intent's examples. Add the grade, and OPENS and NAMED where they hold
OPENS = GRADES  # it is the first word of an example
NAMED = 2 * GRADES  # it is in the intent's name
INFLECTION = SEEN + 4 * GRADES  # another form of a word in the examples. Add the grade
SYNONYM = INFLECTION + GRADES  # add the grade
OPPOSITE = SYNONYM + GRADES  # add the grade, and GRADES more if the other word is in the intent's name
WARNED = OPPOSITE + 2 * GRADES  # in a negative like the intent's examples. Add 1 if no other word sets that apart
UNRELATED = WARNED + 2

# Classes. A function word has a role, and any other word a part of speech.
END = UNRELATED + 1  # follows a sentence's last word
ROLES = (
    *"not do_not did_not is_not cannot no never avoid stop forget what who why how when is was be do does".split(),
    *"did have can will should i i_am i_would me my you he it it_is this the a all to for of with in".split(),
    *"particle and so if please thanks hello want let get turn tell think now yet past_time degree number".split(),
)
NEGATIONS = ("not", "do_not", "did_not", "is_not", "cannot", "no", "never")
QUESTION_WORDS = ("what", "who", "why", "how", "when")
AUXILIARIES = ("is", "was", "do", "does", "did", "have", "will", "should")
SUBJECTS = ("i", "i_am", "my", "the", "it", "it_is", "this", "he")
PARTS_OF_SPEECH = ("noun", "verb", "noun_or_verb", "adjective", "plural", "present", "past", "gerund", "unknown")
SPREADS = 3  # a word is in the examples of several intents, of one, or of none
_FIRST_ROLE = END + 1
_FIRST_PART = _FIRST_ROLE + len(ROLES)
UNKNOWN = _FIRST_PART + SPREADS * len(PARTS_OF_SPEECH) - 1
CODES = UNKNOWN + 1


def class_code(name: str, intents: int = 0) -> int:
    """The class of a word that has the role or part of speech `name`, and is in the examples of so many `intents`."""
    if name in ROLES:
        return _FIRST_ROLE + ROLES.index(name)
    return _FIRST_PART + SPREADS * PARTS_OF_SPEECH.index(name) + max(0, SPREADS - 1 - intents)


def role_of(code: int) -> str | None:
    """The role of a function word's class."""
    return ROLES[code - _FIRST_ROLE] if _FIRST_ROLE <= code < _FIRST_PART else None


def spread_of(code: int) -> int:
    """In how many intents' examples a word of this class is: 0, 1, or 2 for more. A function word's class has 0."""
    return SPREADS - 1 - (code - _FIRST_PART) % SPREADS if code >= _FIRST_PART else 0
