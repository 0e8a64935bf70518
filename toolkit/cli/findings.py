"""What `check` found, as text for a terminal."""

from bitintent.cli.display import one_line, table
from bitintent.data.dataset import counted
from bitintent.evaluation.checking import Finding, Report, SlotSummary


def report(result: Report) -> str:
    intents = [(name, count, f"{result.samples[name]!r:.60}") for name, count in result.per_intent.items()]
    parts = [table(("intent", "examples", "for instance"), intents)]
    if result.slots:
        slots = [_slot_row(name, slot) for name, slot in result.slots.items()]
        parts.append(table(("slot", "examples", "listed", "for instance"), slots))
    return "\n\n".join([*parts, _summary(result), *map(_finding, result.findings)])


def _slot_row(name: str, slot: SlotSummary) -> tuple[str, int, str, str]:
    listed = []
    if slot.values:
        listed.append(counted(slot.values, "values"))
    if slot.synonyms:
        listed.append(counted(slot.synonyms, "synonyms"))
    if slot.range:
        listed.append(f"{slot.range[0]} to {slot.range[1]}")
    return name, slot.examples, ", ".join(listed), ", ".join(f"{words!r:.30}" for words in slot.samples)


def _summary(result: Report) -> str:
    lines = [f"Read {result.examples} examples of {result.intents} intents as {', '.join(result.formats)}."]
    if result.negatives:
        lines.append(
            f"Read {counted(result.negatives, 'negatives')}, which should get no intent. "
            "To keep a product's fallback intent as an intent, give --keep-fallback."
        )
    lines += [f"Left out {counted(count, reason)}." for reason, count in result.left_out.items()]
    return "\n".join(map(one_line, lines))


def _finding(finding: Finding) -> str:
    lines = [f"{finding.message}: {finding.count}", *finding.cases]
    if finding.count > len(finding.cases):
        lines.append(f"and {finding.count - len(finding.cases)} more")
    return "\n  ".join(map(one_line, lines))
