"""`playthrough agreement`."""

from dataclasses import asdict

from envcore.cli.output import JsonFlag, print_json, say


def agreement(name: str, as_json: JsonFlag = False) -> None:
    """How far the annotators of a mail collection agree."""
    from envcore.labels.agreement import agreement as measure
    from envcore.store.store import Store

    store = Store()
    fields = measure(store.labels.standing(store.collections.get("email", name).number))
    if as_json:
        print_json({"fields": {field: asdict(found) for field, found in fields.items()}})
        return
    for field, found in fields.items():
        if found.alpha is None:
            say(f"{field}: alpha is undefined. {found.why_undefined}")
            continue
        interval = (
            " (95% interval {:.3f} to {:.3f})".format(*found.interval) if found.interval else ""
        )
        say(
            f"{field}: {found.scale} alpha {found.alpha:.3f}{interval}, "
            f"raw agreement {found.raw_agreement:.0%}, on {found.items:,} emails"
        )
        for pair in found.pairs:
            kappa = (
                f"undefined. {pair.why_undefined}" if pair.kappa is None else f"{pair.kappa:.3f}"
            )
            say(f"  {' and '.join(pair.annotators)}, on {pair.items:,}: kappa {kappa}")
