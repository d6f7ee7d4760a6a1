"""`latent-tree`'s commands on ListOps."""

import argparse

from ml_collections import ConfigDict

from launch import models
from launch.errors import UserError
from launch.experiment import Experiment
from launch.listops.data import GENERATED
from launch.listops.evaluate import evaluate_model
from launch.listops.files import read_lines, read_tokens
from launch.listops.model import open_model
from launch.listops.training import make_experiment
from launch.trees.comparison import Evaluation
from launch.trees.parses import Result


def experiment(config: ConfigDict, args: argparse.Namespace) -> Experiment:
    return make_experiment(config, args.data, args.test_data)


def evaluate(stored: models.StoredModel, args: argparse.Namespace) -> Evaluation:
    source = args.data or GENERATED
    return evaluate_model(stored, source, args.split, args.lengths, args.count, args.overrides)


def parse(stored: models.StoredModel, args: argparse.Namespace) -> list[Result]:
    placed = [(f"expression {number}", text) for number, text in enumerate(args.text, 1)]
    placed += read_lines(args.file) if args.file else []
    if not placed:
        raise UserError('give an expression in quotes, such as "[MAX 1 [MIN 2 3 ] 9 ]", or --file')
    inputs = [read_tokens(text, place) for place, text in placed]
    parses = open_model(stored, args.overrides).parse_tokens(inputs)
    return [([text], own) for (_, text), own in zip(placed, parses, strict=True)]
