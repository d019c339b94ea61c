"""Tables of confused values, which stay readable with a thousand of them."""

from collections.abc import Callable, Sequence

from markupsafe import Markup

from envcore.core.labels.label_set import spoken
from envcore.evaluation.analysis.confusions import Pairs, by_value, commonest
from envcore.ui.shared.markup import table, tag

_PAIRS_SHOWN = 50


def commonest_pairs(
    pairs: Pairs, headings: Sequence[str], address: Callable[[str, str], str]
) -> Markup:
    """`headings` name the two sides and the count. Each row leads to its items."""
    if not (ranked := commonest(pairs)):
        return tag("div.quiet", "No two values were confused.")
    rows = (
        (
            *(tag("a.link", spoken(value), href=address(*pair)) for value in pair),
            f"{pairs[pair]:,}",
        )
        for pair in ranked[:_PAIRS_SHOWN]
    )
    rest = f"The {_PAIRS_SHOWN} commonest of {len(ranked):,} pairs." * (len(ranked) > _PAIRS_SHOWN)
    listed = tag("div.scrolls.dense.pairs", table(headings, rows, headings[2:]), tabindex="0")
    return tag("div", listed, tag("div.quiet", rest))


def precision_and_recall(pairs: Pairs) -> Markup:
    rows = (
        (
            spoken(score.value),
            f"{score.in_gold:,}",
            f"{score.answered:,}",
            *(
                "–" if share is None else f"{share:.0%}"
                for share in (score.precision, score.recall)
            ),
        )
        for score in by_value(pairs)
    )
    headings = ("Value", "In the gold", "Answered", "Precision", "Recall")
    about = (
        "Precision is the share of those answers that were right. Recall is the share of that "
        "gold that was found. The values with the most mistakes come first."
    )
    listed = tag("div.scrolls.dense.by-value", table(headings, rows, headings[1:]), tabindex="0")
    return tag("div", listed, tag("div.quiet", about))
