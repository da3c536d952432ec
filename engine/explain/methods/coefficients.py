"""A linear model's coefficients in the user's own columns and units."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from engine.core import wording
from engine.core.errors import InputError
from engine.predictors.linear import Linear
from engine.predictors.model import Model
from engine.preprocessing.powers import factors_of, multiplied_out, term_name

SECONDS_PER_DAY = 86_400
INTERCEPT = "(intercept)"
# Log odds. No table is large enough to show odds of 160,000 to 1, unless by rows that all have one outcome.
LARGEST_CREDIBLE = 12


@dataclass(frozen=True, eq=False)
class Coefficients:
    """The intercept comes first. A label's coefficient is against its category's commonest; a date's is per day.

    A redundant term's is NaN. `errors` are standard errors, NaN where the fit gives none. `freedom` is the degrees
    of freedom of their t distribution: infinite where it is the normal. An `unbounded` term splits some rows
    perfectly, so it cannot be estimated: it too is NaN, as the model holds only where the search stopped.
    """

    names: tuple[str, ...]
    values: np.ndarray
    errors: np.ndarray
    freedom: float
    unbounded: np.ndarray

    @property
    def statistics(self) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.values / self.errors

    @property
    def p_values(self) -> np.ndarray:
        return 2 * special.stdtr(self.freedom, -np.abs(self.statistics))

    @property
    def margins(self) -> np.ndarray:
        """Half the width of each 95% interval."""
        return special.stdtrit(self.freedom, 0.975) * self.errors

    @property
    def intervals(self) -> np.ndarray:
        """The low ends of the 95% intervals, and the high ends."""
        return np.array([self.values - self.margins, self.values + self.margins])

    @property
    def odds_ratios(self) -> np.ndarray:
        """For classes or, on the log scale, what a number is multiplied by."""
        with np.errstate(over="ignore"):
            return np.exp(self.values)


def coefficients(model: Model, label: str | None = None) -> Coefficients:
    """For classes: the log odds of `label` (by default the positive or last class) against `rival_class`.

    For numbers they are changes in the model's `fitted_target`, which may be a log or a root.
    """
    predictor = model.predictor
    if not isinstance(predictor, Linear):
        raise InputError("This model is not a weighted sum of its inputs, so it has no coefficients.")
    contrast = _contrast(model, label)
    names, transform = term_transform(model)
    values = transform @ (np.vstack([predictor.intercepts, predictor.weights]) @ contrast)

    def lengths(root: str) -> np.ndarray:
        if root not in model.details:
            return np.full(len(values), np.nan)
        return np.hypot.reduce(transform @ np.tensordot(model.details[root], contrast, (1, 0)), axis=1, initial=0)

    errors = lengths("error_root")
    if "flat_root" in model.details:
        unbounded = lengths("flat_root") > errors
    else:
        unbounded = _out_of_bounds(model, values) | _all_separated(model)
    if len(model.details.get("dropped", ())):
        redundant = (values == 0) & ~(errors > 0)
        values, errors = np.where(redundant, np.nan, values), np.where(redundant, np.nan, errors)
    errors[(errors == 0) | unbounded] = np.nan
    return Coefficients(
        names, np.where(unbounded, np.nan, values), errors, float(model.details.get("freedom", [np.inf])[0]), unbounded
    )


def _all_separated(model: Model) -> bool:
    """Whether a likelihood that was searched for its exact maximum had none."""
    searched = model.details.get("penalty", [1])[0] == 0 and model.details.get("settled", [0])[0]
    # Format 1 kept no roots for a weighted fit, nor does any for a very wide one.
    keeps_roots = (
        model.settings.get("class_weights") == "none" and model.preprocessor.width * len(model.classes) < 1_000
    )
    return bool(model.details.get("separated", [searched and keeps_roots])[0])


def _out_of_bounds(model: Model, values: np.ndarray) -> np.ndarray:
    """Where the fit does not say: the terms whose smallest step multiplies the odds beyond belief."""
    if not model.classes:
        return np.zeros(len(values), bool)
    steps, preprocessor = np.ones(len(values)), model.preprocessor
    steps[: 1 + len(preprocessor.centres)] = 0
    for term, source in enumerate(preprocessor.sources, 1):
        if (known := model.summaries) and model.inputs[source].kind == "number":
            gaps = np.diff(np.unique([known.lows[source], *known.quantiles[source], known.highs[source]]))
            steps[term] = min(gaps) if 0 < len(gaps) <= 2 else 0
    beyond = np.abs(values) * steps > LARGEST_CREDIBLE
    beyond[0] = beyond.any() and abs(values[0]) > LARGEST_CREDIBLE
    return beyond


def rival_class(model: Model, label: str) -> str:
    """What a class's odds are against: the first class, or for that one the second."""
    return model.classes[label == model.classes[0]]


def _contrast(model: Model, label: str | None) -> np.ndarray:
    if not model.classes:
        return np.ones(1)
    label = (model.positive or model.classes[-1]) if label is None else label
    if label not in model.classes:
        raise InputError(
            f"The model has no class {wording.quoted(label)}; choose one of {wording.names(model.classes)}."
        )
    contrast = np.array([(each == label) - (each == rival_class(model, label)) for each in model.classes], float)
    return contrast[1:] if isinstance(model.predictor, Linear) and model.predictor.link == "sigmoid" else contrast


def term_transform(model: Model) -> tuple[tuple[str, ...], sparse.csr_array]:
    """The user's terms, and the matrix that turns an intercept and prepared weights into their coefficients."""
    preprocessor, inputs = model.preprocessor, model.inputs
    count = len(preprocessor.sources)
    units = np.array([SECONDS_PER_DAY if inputs[source].kind == "date" else 1 for source in preprocessor.sources])
    named = zip(preprocessor.number_names(inputs, model.classes), preprocessor.sources, strict=True)
    numbers = [name + (" (days)" if inputs[source].kind == "date" else "") for name, source in named]
    products = [(column,) for column in range(count)] + [factors_of(term) for term in preprocessor.powers]
    names = [INTERCEPT, *numbers, *(term_name(term, numbers) for term in preprocessor.powers)]
    place_of = {(): 0} | {product: place + 1 for place, product in enumerate(products)}

    entries = [(0, 0, 1.0)]
    centres, scales = preprocessor.centres[:count] / units, preprocessor.scales[:count] / units
    for place, product in enumerate(products):
        shift, scale = (preprocessor.centres[place], preprocessor.scales[place]) if place >= count else (0.0, 1.0)
        parts = multiplied_out(product, centres, scales)
        parts[()] -= shift
        entries += [(place_of[part], place + 1, amount / scale) for part, amount in parts.items()]

    column = len(products) + 1
    for category in preprocessor.categories:
        title, commonest = category.title(inputs), column
        against = preprocessor.coding != "uncentred"
        for slot in range(preprocessor.first_slot, len(category.names)):
            if slot == 0 and against:
                entries.append((0, column, 1.0))
            else:
                entries.append((len(names), column, 1.0))
                entries += [(len(names), commonest, -1.0)] if preprocessor.coding == "one_hot" else []
                names.append(f"{title} = {category.names[slot]}" + (f" (vs {category.names[0]})" if against else ""))
            column += 1
    rows, columns, amounts = zip(*entries, strict=True)
    transform = sparse.csr_array((amounts, (rows, columns)), shape=(len(names), column))
    if (components := preprocessor.components) is not None:
        undo = np.zeros((column, preprocessor.width + 1))
        undo[0, 0], undo[0, 1:], undo[1:, 1:] = 1, -components.centre @ components.loadings, components.loadings
        transform = sparse.csr_array(transform @ undo)
    return tuple(names), transform
