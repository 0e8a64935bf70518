"""One small bot in each product's format: it books a flight and greets, and a joke is out of its scope."""

FLY = "✈️🛫 fly to NYC"  # an emoji of two UTF-16 units comes before the slot
START, END = FLY.index("NYC"), len(FLY)
MARKED = FLY.replace("NYC", "[NYC](city)")
BEFORE = FLY[:START]
JOKE = "tell a joke"
VALUES = {"city": {"New York": "New York", "NYC": "New York"}}


def utterance(text, intent, *entities, **more):
    return {"text": text, "intent": intent, "entities": list(entities), **more}


def says(*pieces):
    return [{"data": list(pieces)}]


def parts(*pieces):
    return {"trainingPhrases": [{"parts": list(pieces), "languageCode": "en"}]}


DIALOGFLOW_FLY = says({"text": BEFORE}, {"text": "NYC", "alias": "city", "meta": "@town"})
ENTRIES = [{"value": "New York", "synonyms": ["NYC"]}]
LEX = "bot/BotLocales/en_US"

# These mark the slot in a sentence, list its values, and have a fallback intent.
ANNOTATED = {
    "Rasa YAML": {
        "nlu.yml": f"""\
nlu:
- intent: fly
  examples: |
    - {MARKED}
- intent: greet
  examples: |
    - hello
- intent: out_of_scope
  examples: |
    - {JOKE}
- synonym: New York
  examples: |
    - NYC
"""
    },
    "Rasa Markdown": {
        "nlu.md": f"## intent:fly\n- {MARKED}\n## intent:greet\n- hello\n## intent:nlu_fallback\n- {JOKE}\n"
        "## synonym:New York\n- NYC\n"
    },
    "Rasa JSON": {
        "nlu.json": {
            "rasa_nlu_data": {
                "common_examples": [
                    utterance(FLY, "fly", {"entity": "city", "start": START, "end": END, "value": "New York"}),
                    utterance("hello", "greet"),
                    utterance(JOKE, "out_of_scope/other"),
                ],
                "entity_synonyms": ENTRIES,
            }
        }
    },
    "a LUIS export": {
        "app.json": {
            "luis_schema_version": "7.0.0",
            "closedLists": [{"name": "city", "subLists": [{"canonicalForm": "New York", "list": ["NYC"]}]}],
            "utterances": [
                utterance(FLY, "fly", {"entity": "city", "startPos": START + 1, "endPos": END}),
                utterance("hello", "greet"),
                utterance(JOKE, "None"),
            ],
        }
    },
    "a CLU export": {
        "project.json": {
            "assets": {
                "entities": [
                    {
                        "category": "city",
                        "list": {"sublists": [{"listKey": "New York", "synonyms": [{"values": ["NYC"]}]}]},
                    }
                ],
                "utterances": [
                    utterance(FLY, "fly", {"category": "city", "offset": START + 1, "length": 3}, dataset="Train"),
                    utterance("hello", "greet", dataset="Train"),
                    utterance("good day", "greet", dataset="Test"),
                    utterance(JOKE, "None"),
                ],
            }
        }
    },
    "a Dialogflow agent": {
        "agent.json": {"language": "en"},
        "intents/fly.json": {"name": "fly"},
        "intents/fly_usersays_en.json": DIALOGFLOW_FLY,
        "intents/greet.json": {"name": "greet", "userSays": says({"text": "hello", "meta": "@sys.ignore"})},
        "intents/other.json": {"name": "other", "fallbackIntent": True},
        "intents/other_usersays_en.json": says({"text": JOKE}),
        "entities/town.json": {"name": "town"},
        "entities/town_entries_en.json": ENTRIES,
    },
    "a Dialogflow agent, version 1": {
        "fly.json": {"name": "fly", "userSays": DIALOGFLOW_FLY},
        "greet.json": {"name": "greet", "userSays": says({"text": "hello"})},
        "other.json": {"name": "other", "fallbackIntent": True, "userSays": says({"text": JOKE})},
        "town.json": {"name": "town", "entries": ENTRIES},
    },
    "a Dialogflow CX agent": {
        "agent.json": {"displayName": "bot"},
        "intents/a/a.json": {"displayName": "fly", "parameters": [{"id": "city", "entityType": "@town"}]},
        "intents/a/trainingPhrases/en.json": parts({"text": BEFORE}, {"text": "NYC", "parameterId": "city"}),
        "intents/b/b.json": {"displayName": "greet"},
        "intents/b/trainingPhrases/en.json": parts({"text": "hello"}),
        "intents/c/c.json": {"displayName": "Default Negative Intent", "isFallback": True},
        "intents/c/trainingPhrases/en.json": parts({"text": JOKE}),
        "entityTypes/town/town.json": {"displayName": "town"},
        "entityTypes/town/entities/en.json": {"entities": ENTRIES},
    },
    "a Watson skill": {
        "skill.json": {
            "intents": [
                {"intent": "fly", "examples": [{"text": FLY}]},
                {"intent": "greet", "examples": [{"text": "hello"}]},
            ],
            "entities": [{"entity": "city", "values": ENTRIES}],
            "counterexamples": [{"text": JOKE}],
        }
    },
    "a Wit app": {
        "utterances/utterances-1.json": {
            "utterances": [
                utterance(FLY, "fly", {"entity": "town:city", "start": 13, "end": 17, "body": "NYC "}, traits=[]),
                utterance("hello", "greet", traits=[]),
                {"text": JOKE, "entities": [], "traits": []},
            ]
        },
        "entities/town.json": {"name": "town", "keywords": [{"keyword": "New York", "synonyms": ["NYC"]}]},
    },
    "a Botpress bot": {
        "intents/fly.json": {
            "name": "fly",
            "utterances": {"en": [MARKED]},
            "slots": [{"name": "city", "entities": ["town"]}],
        },
        "intents/none.json": {"name": "none", "utterances": {"en": [JOKE]}},
        "intents/__qna__greet.json": {"name": "__qna__greet", "utterances": {"en": ["hello"]}},
        "qna/greet.json": {"id": "greet", "data": {"enabled": True, "questions": {"en": ["hello"]}}},
        "entities/town.json": {"name": "town", "occurrences": [{"name": "New York", "synonyms": ["NYC"]}]},
    },
}

# These write the sentence as a template, which gives one for each value.
TEMPLATED = {
    "an Alexa skill": {
        "en-US.json": {
            "interactionModel": {
                "languageModel": {
                    "intents": [
                        {"name": "fly", "slots": [{"name": "city", "type": "TOWN"}], "samples": [BEFORE + "{city}"]},
                        {"name": "greet", "samples": ["hello"]},
                    ],
                    "types": [{"name": "TOWN", "values": [{"name": ENTRIES[0]}]}],
                }
            }
        }
    },
    "a Lex bot, version 1": {
        "bot.json": {
            "resource": {
                "intents": [
                    {
                        "name": "fly",
                        "slots": [{"name": "city", "slotType": "Town"}],
                        "sampleUtterances": [BEFORE + "{city}"],
                    },
                    {"name": "greet", "sampleUtterances": ["hello"]},
                ],
                "slotTypes": [{"name": "Town", "enumerationValues": ENTRIES}],
            }
        }
    },
    "a Lex bot": {
        f"{LEX}/Intents/fly/Intent.json": {"name": "fly", "sampleUtterances": [{"utterance": BEFORE + "{city}"}]},
        f"{LEX}/Intents/fly/Slots/city/Slot.json": {"name": "city", "slotTypeName": "Town"},
        f"{LEX}/Intents/greet/Intent.json": {"name": "greet", "sampleUtterances": [{"utterance": "hello"}]},
        f"{LEX}/SlotTypes/Town/SlotType.json": {
            "name": "Town",
            "slotTypeValues": [{"sampleValue": {"value": "New York"}, "synonyms": [{"value": "NYC"}]}],
        },
    },
    "Home Assistant's templates": {
        "fly.yaml": f"""\
language: en
intents:
  fly:
    data:
      - sentences: ["{BEFORE}<town>"]
  greet:
    data:
      - sentences:
          - hello
""",
        "_common.yaml": """\
language: en
expansion_rules:
  town: "{towns:city}"
lists:
  towns:
    values:
      - {in: "(New York|NYC)", out: New York}
""",
    },
    "Rhasspy's templates": {
        "sentences.ini": f"[fly]\ntown = $towns\n{BEFORE}<town>{{city}}\n\n# a comment\n[greet]\nhello\n",
        "slots/towns": "(New York | NYC):(New York)\n",
    },
}

# These mark the slot, and list no values.
TAGGED = {
    "a table": {"a.csv": f"text,label\n{MARKED},fly\nhello,greet\n"},
    "a table with tags": {"a.tsv": f"utterance\tslot_labels\tintent\n{FLY}\tO O O B-city\tfly\nhello\tO\tgreet\n"},
    "JSON Lines": {
        "a.jsonl": f'{{"text": "{FLY}", "intent": "fly", '
        f'"slots": [{{"name": "city", "start": {START}, "end": {END}}}]}}'
        '\n{"text": "hello", "intent": "greet", "slots": []}\n'
    },
    "JSON Lines of MASSIVE": {
        "en-US.jsonl": "".join(
            f'{{"locale": "en-US", "partition": "{split}", "intent": "{intent}", "utt": "{text}", '
            f'"annot_utt": "{text.replace("NYC", " [city : NYC] ")}"}}\n'
            for split, intent, text in [("train", "fly", FLY), ("dev", "fly", "up"), ("train", "greet", "hello")]
        )
    },
    "JSON with tokens": {
        "a.json": [
            {"tokens": FLY.split(), "tags": ["O", "O", "O", "B-city"], "intent": "fly"},
            {"tokens": ["hello"], "tags": ["O"], "intent": "greet"},
        ]
    },
    "JSON of a chatbot": {
        "intents.json": {
            "intents": [
                {"tag": "fly", "patterns": [MARKED], "responses": ["Booked."]},
                {"tag": "greet", "patterns": ["hello"], "responses": ["Hi."], "context": [""]},
                {"tag": "noanswer", "patterns": [], "responses": ["Sorry?"]},
            ]
        }
    },
    "CoNLL": {
        "a.conll": f"# text = {FLY}\n# intent = fly\n1\t✈️\tO\n2\t🛫\tO\n3\tfly\tO\n4\tto\tO\n5\tNYC\tB-city\n\n"
        "1\thello\tgreet\tO\n"
    },
    "CoNLL with the intent last": {"a.txt": "✈️🛫 O\nfly O\nto O\nNYC B-city\nfly\n\nhello O\ngreet\n"},
    "seq.in folders": {
        "train/seq.in": f"{FLY}\nhello\n",
        "train/seq.out": "O O O B-city\nO\n",
        "train/label": "fly\ngreet\n",
        "test/seq.in": "hey\n",
        "test/label": "greet\n",
    },
    "Snips JSON": {
        "a.json": {
            "language": "en",
            "intents": {
                "fly": {"utterances": says({"text": BEFORE}, {"text": "NYC", "slot_name": "city", "entity": "town"})},
                "greet": {"utterances": says({"text": "hello"})},
            },
        }
    },
    "Snips YAML": {
        "a.yml": f"type: intent\nname: fly\nutterances:\n- {BEFORE}[city:town](NYC)\n---\n"
        "type: intent\nname: greet\nutterances: [hello]\n"
    },
    "Mycroft's templates": {
        "locale/en-us/fly.intent": f"# a comment\n{BEFORE}{{city}}\n",
        "locale/en-us/greet.intent": "hello\n",
        "locale/en-us/city.entity": "NYC\n",
    },
}

SAMPLES = ANNOTATED | TEMPLATED | TAGGED
