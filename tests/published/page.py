"""The manual's page that sets each published figure beside ours."""

from pathlib import Path

import numpy as np

from tests.published.figures import agrees, published

PAGE = Path(__file__).parents[2] / "resources" / "docs" / "published.md"
INTRODUCTION = """\
# Published results

Textbooks and papers print results for some well-known tables. Here Fitscope works out the same {count} figures.
**{agreeing} of the {count} agree** within the difference allowed, which is our own judgement of what rounding and
chance explain.

Most published values were read from secondary copies, not the originals, and those marked † are from memory.
Parts of Breiman's procedure are from memory too.
"""
# How each section's sources begin, its heading, and what its numbers are.
SECTIONS = (
    (
        "Hastie",
        "Hastie, Tibshirani and Friedman: The Elements of Statistical Learning",
        "Prostate's errors are mean squared errors on its test rows; *ols errors* adds that of guessing the mean, and "
        "the summed squared training error. Vowel gives the shares of training and test rows judged wrongly, and spam "
        "the share of test rows. The penalties of the ridge and the lasso are our choice, not the book's.",
    ),
    (
        "James",
        "James, Witten, Hastie and Tibshirani: An Introduction to Statistical Learning",
        "*Default* is a table of credit card debts: coefficients, their standard errors (*se*), and counts of true "
        "negatives, false positives, false negatives and true positives.",
    ),
    (
        "Breiman (1996)",
        "Breiman (1996): Bagging Predictors",
        "The percentage of test rows judged wrongly by one pruned tree, or by 50 bagged ones. It is the mean over 100 "
        "random splits that each test a tenth of the rows; letter has one fixed split.",
    ),
    (
        "Breiman (2001)",
        "Breiman (2001): Random Forests",
        "Percentages as above, for AdaBoost of 50 deep trees and forests of 100. *Single* tries one input at each "
        "question; *selection* also tries log₂(inputs) + 1, and keeps the forest with the better out-of-bag score.",
    ),
    (
        "",
        "Others",
        "Weather is in bits or ratios, from Quinlan (1986). Vowel counts the test rows judged rightly, from Robinson "
        "(1989). Adult is the share judged wrongly, from the table's donors. Iris (summed squares, then cluster sizes) "
        "and faithful (bandwidth, then peak) are R's output. Digits is an accuracy from scikit-learn's examples, and "
        "gbsg2 a concordance from scikit-survival's guide.",
    ),
)


def _plain(values):
    return [np.format_float_positional(value, trim="-") for value in np.ravel(values).astype(float)]


def shown(name, values):
    """To one more decimal place than the published figure has. Counts stay whole."""
    places = 1 + max(len(text.partition(".")[2]) for text in _plain(published()[name]["published"]))
    return ", ".join(_plain(np.round(values, places) + 0.0))


def row_start(name):
    figure = published()[name]
    title = name.removeprefix("breiman1996_").removeprefix("breiman2001_").replace("_", " ")
    numbers = (", ".join(_plain(figure[field])) for field in ("published", "tolerance"))
    return f"| {title}{'' if figure['seen'] else ' †'} | {' | '.join(numbers)} |"


def page(ours):
    agreeing = sum(agrees(*each) for each in ours.items())
    lines, left = [INTRODUCTION.format(count=len(ours), agreeing=agreeing)], dict(ours)
    for source, heading, meaning in SECTIONS:
        lines += [
            f"## {heading}\n",
            f"{meaning}\n",
            "| Figure | Published | Allowed | Ours | Agrees |",
            "|---" * 5 + "|",
        ]
        for name in [name for name in left if published()[name]["source"].startswith(source)]:
            value = left.pop(name)
            lines.append(f"{row_start(name)} {shown(name, value)} | {'Yes' if agrees(name, value) else '**No**'} |")
        lines.append("")
    return "\n".join(lines)
