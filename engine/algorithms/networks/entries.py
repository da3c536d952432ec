"""The fully connected network and the convolutional one."""

from dataclasses import replace

import numpy as np

from engine.algorithms.algorithm import CALIBRATE, CLASS_WEIGHTS, Algorithm, Cost, Fit, Size, TrainingData
from engine.algorithms.networks.fitting import MOST_EPOCHS, fit_network
from engine.algorithms.networks.layout import LAYOUT_SETTINGS, fold, image_extent
from engine.algorithms.networks.learner import seconds_per_epoch
from engine.algorithms.networks.plan import NO_IMAGE, Extent, count_values, count_weights, plan_layers
from engine.core.errors import InputError
from engine.core.layer_lists import CONVOLUTION, DENSE, POOLING
from engine.core.notes import Note
from engine.core.settings import Setting, Values, choices
from engine.core.tasks import CLASSES_AND_NUMBERS, NUMBERS
from engine.core.work import Work

# Where progress ends, to within about four times either way on real tables.
USUAL_EPOCHS = 30


def fit_mlp(data: TrainingData, settings: Values, work: Work) -> Fit:
    return fit_network(data, np.empty(NO_IMAGE, np.int64), settings, work)


def fit_cnn(data: TrainingData, settings: Values, work: Work) -> Fit:
    image_columns = fold(data.pixels, settings)
    fit = fit_network(data, image_columns, settings, work)
    count, notes = image_columns.size, []
    if settings["layout"] == "auto" and not (settings["height"] or settings["width"]):
        height, width, channels = image_columns.shape
        code = ("read_as_signal" if height == 1 else "read_as_image") + ("_with_channels" if channels > 1 else "")
        notes.append(Note.of(code, numbers=count, height=height, width=width, channels=channels))
    if others := [data.names[place] for place in np.setdiff1d(range(len(data.names)), data.pixels)]:
        notes.append(Note.of("joined_at_dense_layer", terms=others))
    return replace(fit, notes=(*notes, *fit.notes))


def _cost(size: Size, settings: Values, image: Extent = NO_IMAGE) -> Cost:
    plan, epochs = plan_layers(settings["layers"], image, size.width, max(size.classes, 1)), settings["epochs"]
    if settings["early_stopping"]:
        epochs = min(epochs, USUAL_EPOCHS + settings["patience"])
    memory = 4 * size.rows * size.width + 40 * count_weights(plan) + 16 * count_values(plan)
    return Cost(epochs * seconds_per_epoch(plan, size.rows, settings), memory, one_core=True)


def _cnn_cost(size: Size, settings: Values) -> Cost:
    try:
        return _cost(size, settings, image_extent(size.numbers, settings))
    except InputError:  # the fit refuses this layout at once
        return Cost(0.0)


def _training_settings(epochs: int, patience: int, dropout: float) -> tuple[Setting, ...]:
    return (
        Setting(
            "epochs",
            "Epochs",
            "The most passes through the training rows.",
            kind="whole",
            default=epochs,
            low=1,
            high=MOST_EPOCHS,
            log=True,
        ),
        Setting(
            "early_stopping",
            "Stop early",
            "Sets some rows aside to find when more training stops helping.",
            kind="flag",
            default=True,
        ),
        Setting(
            "patience",
            "Patience",
            "How many epochs without progress end the training.",
            kind="whole",
            default=patience,
            low=1,
            high=1_000,
            when=("early_stopping", (True,)),
            advanced=True,
        ),
        Setting(
            "activation",
            "Activation",
            "The bend in each unit, without which the network could only draw straight lines.",
            kind="choice",
            default="relu",
            choices=choices(relu="ReLU", tanh="Tanh", sigmoid="Sigmoid"),
            advanced=True,
        ),
        Setting(
            "solver",
            "Solver",
            "Adam finds a step size for each weight; stochastic gradient descent (SGD) uses one for all.",
            kind="choice",
            default="adam",
            choices=choices(adam="Adam", sgd="SGD"),
            advanced=True,
        ),
        Setting(
            "momentum",
            "Momentum",
            "The share of each step that carries over into the next.",
            kind="number",
            default=0.9,
            high=0.999,
            when=("solver", ("sgd",)),
            advanced=True,
        ),
        Setting(
            "learning_rate",
            "Learning rate",
            "The size of the steps. Lower it if the loss jumps about.",
            kind="number",
            low=1e-6,
            high=1,
            log=True,
            auto="automatic",
            advanced=True,
            tries=(0.001, 0.003, 0.01),
        ),
        Setting(
            "batch_size",
            "Batch size",
            "How many rows are looked at before each step.",
            kind="whole",
            low=1,
            high=1_000_000,
            log=True,
            auto="automatic",
            advanced=True,
        ),
        Setting(
            "weight_decay",
            "Weight decay",
            "Shrinks the weights a little at each step. More gives a smoother model.",
            kind="number",
            high=10,
            auto="automatic",
            advanced=True,
        ),
        Setting(
            "dropout",
            "Dropout",
            "The share of units silenced at random in each step, so that the network cannot lean on a few.",
            kind="number",
            default=dropout,
            high=0.9,
            advanced=True,
            tries=(0, 0.1, 0.3),
        ),
        Setting(
            "loss",
            "Loss",
            "Squared error aims at the mean; absolute error aims at the median, and minds outliers less.",
            kind="choice",
            default="squared",
            choices=choices(squared="Squared error", absolute="Absolute error"),
            tasks=NUMBERS,
            advanced=True,
        ),
        replace(CALIBRATE, when=("early_stopping", (True,))),
        CLASS_WEIGHTS,
    )


MLP = Algorithm(
    key="mlp",
    label="Neural network",
    family="Networks",
    tasks=CLASSES_AND_NUMBERS,
    approach="probabilities",
    summary="Passes the inputs through layers of simple units, whose weights are nudged until the answers fit.",
    works_well="Good with many rows and smooth, tangled patterns, but hard to explain.",
    fit=fit_mlp,
    coding="one_hot",
    own_settings=(
        Setting(
            "layers",
            "Layers",
            "More or wider layers can learn more, but need more rows and time.",
            kind="layers",
            default=(128, 64),
            layer_kinds=(DENSE,),
            tries=((32,), (128, 64), (256, 256)),
        ),
        *_training_settings(epochs=200, patience=20, dropout=0.1),
    ),
    particulars="It minimises the mean log loss, or the squared or absolute error of a scaled target, by "
    "back-propagation in single precision. Weight decay is applied apart from the slope, as in AdamW, and spares the "
    "biases. The automatic learning rate is 0.003 for Adam and 0.02 for SGD; the automatic batch size grows from 16 to "
    "256 with the table. The weights kept are a running average over about the last tenth of the steps. Left "
    "automatic, weight decay is 0.3 up to 1,000 rows and 300 / rows beyond. Stopping early chooses the last epoch "
    "whose validation loss is within one standard error of the lowest. Up to 10,000 rows it sets a fifth aside, then "
    "trains again on all of them; beyond that it sets aside a tenth, and at most 10,000.",
    pictures=("loss",),
    cost=_cost,
)

CNN = Algorithm(
    key="cnn",
    label="Convolutional network (CNN)",
    family="Networks",
    tasks=CLASSES_AND_NUMBERS,
    approach="probabilities",
    summary="Learns small patterns, such as edges or peaks, and looks for them all over an image or signal.",
    works_well="For tables in which each row holds the pixels of a picture, or readings in order.",
    fit=fit_cnn,
    coding="image",
    specialist=True,
    own_settings=(
        *LAYOUT_SETTINGS,
        Setting(
            "layers",
            "Layers",
            "Convolutions find patterns, pooling shrinks the result, and dense layers decide.",
            kind="layers",
            default=("conv 16x3", "pool 2", "conv 32x3", "pool 2", 64),
            layer_kinds=(CONVOLUTION, POOLING, DENSE),
        ),
        *_training_settings(epochs=40, patience=5, dropout=0.25),
    ),
    particulars="The number columns form the image in the table's order, constant ones included, and share one mean "
    "and standard deviation. A square number of columns is guessed to be a grey image, three times a square (from 8 × "
    "8) a colour one, and any other number a signal. Categories and dates join at the first dense layer. Convolutions "
    "move one step at a time and pad with zeros, so they keep the height and width; pooling keeps each patch's largest "
    "value. It trains as the neural network does.",
    pictures=("loss", "filters", "misjudged"),
    cost=_cnn_cost,
)
