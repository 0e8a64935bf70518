"""What `check` found, as text for a terminal."""

from bitintent.cli.display import table
from bitintent.evaluation.checking import Report


def report(result: Report) -> str:
    read = f"Read {result.examples} examples of {result.intents} intents as {', '.join(result.formats)}."
    parts = [
        table(
            ("intent", "examples", "for instance"),
            [(name, count, f"{result.samples[name]!r:.60}") for name, count in result.per_intent.items()],
        ),
        read,
    ]
    for finding in result.findings:
        more = [f"and {finding.count - len(finding.cases)} more"] * (finding.count > len(finding.cases))
        parts.append("\n  ".join([f"{finding.message}: {finding.count}", *finding.cases, *more]))
    return "\n\n".join(parts)
