"""The constants of `parse` that the header and every wrapper state, by their names in the templates."""

from bitintent.models.tagger import layout, spec

RECORDS = {
    "max_commands": layout.MAX_COMMANDS,
    "max_slots": spec.MAX_WORDS,  # a slot has at least a word
    "text_value": layout.TEXT_VALUE,
    "listed_value": layout.LISTED_VALUE,
    "number_value": layout.NUMBER_VALUE,
}
