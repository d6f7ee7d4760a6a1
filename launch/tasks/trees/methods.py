"""From a config's `method` to a classifier and its trainer."""

import optax
from ml_collections import ConfigDict

from launch.training import optimizers
from tree_jax import Classifier, Composer, Frame, Parser, RivalClassifier, RivalTrainer, Trainer
from tree_jax.rivals import (
    DistanceTree,
    FixedTree,
    GumbelTree,
    MeanPool,
    RLSpinn,
    Sequential,
    SoftCYK,
)

_ENCODERS = {
    "rl_spinn": RLSpinn,
    "soft_cyk": SoftCYK,
    "gumbel": GumbelTree,
    "lstm": Sequential,
    "mean": MeanPool,
    "distance": DistanceTree,
}


def make_classifier(
    config: ConfigDict, frame: Frame, *, quadratic: bool = False
) -> Classifier | RivalClassifier:
    """A rival's one network takes the composer's settings."""
    parser, composer = (
        (half.width, half.cell, half.leaves, quadratic) for half in (config.parser, config.composer)
    )
    if config.method == "cooperative":
        return Classifier(Parser(*parser), Composer(*composer), frame)
    if config.method in _ENCODERS:
        return RivalClassifier(_ENCODERS[config.method](*composer), frame)
    return RivalClassifier(FixedTree(*composer, kind=config.method, seed=config.seed), frame)


def make_trainer(
    config: ConfigDict, frame: Frame, *, quadratic: bool = False
) -> Trainer | RivalTrainer:
    """Its optimisers have constant rates, which each update is told how to scale."""
    model, settings = make_classifier(config, frame, quadratic=quadratic), config.estimator
    composer_optimizer = optimizers.at_constant_rate(config.composer.optimizer)
    if config.get("encoder", {}).get("tuned_layers"):
        composer_optimizer = _gentler_on_encoder(composer_optimizer, config.encoder.learning_rate)
    if isinstance(model, RivalClassifier):
        cools = config.method == "soft_cyk" and config.schedule.cooling_steps
        cooling = 0.5 ** (1 / config.schedule.cooling_steps) if cools else 1.0
        return RivalTrainer(model, composer_optimizer, cooling)
    return Trainer(
        model,
        optimizers.at_constant_rate(config.parser.optimizer),
        composer_optimizer,
        settings.baseline,
        settings.ppo,
        settings.updates,
        settings.epsilon,
        settings.trees,
        # Only text has dropout and batch norm.
        fresh_dropout=settings.get("fresh_dropout", False),
        running_statistics=settings.get("running_statistics", False),
    )


def _gentler_on_encoder(
    others: optax.GradientTransformation, learning_rate: float
) -> optax.GradientTransformation:
    """At the composer's rate, pretrained layers would soon forget what they knew."""
    own = optax.chain(optax.clip_by_global_norm(1.0), optax.adam(learning_rate, b2=0.98))
    return optax.partition(
        {"encoder": own, "others": others},
        lambda composer: {name: name if name == "encoder" else "others" for name in composer},
    )
