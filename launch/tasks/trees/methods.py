"""From a config's `method` to a classifier and its trainer."""

from ml_collections import ConfigDict

from launch.training import optimizers
from tree_jax import Classifier, Composer, Frame, Parser, RivalClassifier, RivalTrainer, Trainer
from tree_jax.rivals import FixedTree, GumbelTree, RLSpinn, Sequential, SoftCYK

_LEARNED = {"rl_spinn": RLSpinn, "soft_cyk": SoftCYK, "gumbel": GumbelTree, "lstm": Sequential}


def make_classifier(
    config: ConfigDict, frame: Frame, *, quadratic: bool = False
) -> Classifier | RivalClassifier:
    """A rival's one network takes the composer's settings."""
    parser, composer = (
        (half.width, half.cell, half.leaves, quadratic) for half in (config.parser, config.composer)
    )
    if config.method == "cooperative":
        return Classifier(Parser(*parser), Composer(*composer), frame)
    if config.method in _LEARNED:
        return RivalClassifier(_LEARNED[config.method](*composer), frame)
    return RivalClassifier(FixedTree(*composer, kind=config.method, seed=config.seed), frame)


def make_trainer(
    config: ConfigDict, frame: Frame, *, quadratic: bool = False
) -> Trainer | RivalTrainer:
    model, settings = make_classifier(config, frame, quadratic=quadratic), config.estimator
    composer_optimizer = optimizers.at_constant_rate(config.composer.optimizer)
    if isinstance(model, RivalClassifier):
        cools = config.method == "soft_cyk" and config.schedule.cooling_steps
        cooling = 0.5 ** (1 / config.schedule.cooling_steps) if cools else 1.0
        return RivalTrainer(model, composer_optimizer, cooling)
    return Trainer(
        model,
        optimizers.at_constant_rate(config.parser.optimizer),
        composer_optimizer,
        *(settings.baseline, settings.ppo, settings.updates, settings.epsilon, settings.trees),
    )
