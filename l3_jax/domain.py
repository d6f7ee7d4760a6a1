"""What the four methods need of a domain: its networks, and its training episodes."""

from typing import Any, NamedTuple

import flax.linen as nn
from jaxtyping import Array, Bool, Float, Int

from l3_jax.recurrent import Decoder

Examples = Any  # one task's inputs and outputs, in any form that the model reads
Encoding = Any  # what a model makes of them
Concept = Any  # what its interpreter runs on


class Episode(NamedTuple):
    """One task in training. A batch is an `Episode` whose arrays have one more leading axis.

    Attributes:
      examples: what `encode_examples` reads.
      queries: other examples of the same task, whose outputs are to be predicted.
      description: [words] tokens from 1 up, padded at the end with 0. Only `l3` and `meta_joint`
        read it.
      task: the task's number, below `Method.num_tasks`. Only `multitask` reads it.
    """

    examples: Examples
    queries: Examples
    description: Any
    task: Any


class DomainModel(nn.Module):
    """The networks of one domain, which `Method` trains and searches with. Subclass it.

    A subclass encodes examples, proposes descriptions, follows a description, and scores examples
    under a concept. Every function handles one task. Declare the layers in `setup`: only those
    that a method calls get parameters. In training, `self.make_rng("dropout")` gives random keys.
    """

    def encode_examples(self, examples: Examples) -> Encoding:
        """Sums up a task's examples, for the proposer and for `meta`.

        Args:
          examples: one task's inputs and outputs, any pytree of arrays.

        Returns:
          The encoding, any pytree of arrays.
        """
        raise NotImplementedError

    def proposal(self, encoding: Encoding) -> Decoder:
        """Builds the proposer's distribution over descriptions, q(w | examples).

        Args:
          encoding: from `encode_examples`.

        Returns:
          What a `TokenDecoder` returns, or any object with its `log_prob` and `sample`.
        """
        raise NotImplementedError

    def concept_of_description(self, tokens: Int[Array, " words"]) -> Concept:
        """Reads a description, so that the interpreter can follow it.

        Args:
          tokens: [words], padded at the end with 0. Padding must not change the result.

        Returns:
          The concept, any pytree of arrays.
        """
        raise NotImplementedError

    def log_likelihood(self, concept: Concept, examples: Examples) -> Float[Array, " examples"]:
        """Scores each example under a concept: log f(output | input, concept).

        Args:
          concept: from one of the three `concept_of_` functions.
          examples: an episode's queries in training, and a new task's examples afterwards.

        Returns:
          [examples] log-probabilities, differentiable in the concept and the parameters.
        """
        raise NotImplementedError

    def predict(self, concept: Concept, inputs: Any) -> Any:
        """Gives the likeliest outputs. `Method` does not call it, but a `launch.Domain` does.

        Args:
          concept: from one of the three `concept_of_` functions.
          inputs: any pytree of arrays, with a row for each input.

        Returns:
          The outputs, likewise.
        """
        raise NotImplementedError

    def concept_of_vector(self, vector: Float[Array, " size"]) -> Concept:
        """Turns the vector that `multitask` learns for a task into a concept.

        Args:
          vector: [Method.vector_size].

        Returns:
          The concept. By default it is the vector itself.
        """
        return vector

    def concept_of_examples(self, encoding: Encoding) -> Concept:
        """Turns an encoding into a concept with no words between, for `meta` and `meta_joint`.

        Args:
          encoding: from `encode_examples`.

        Returns:
          The concept. By default it is `concept_of_vector(encoding)`.
        """
        return self.concept_of_vector(encoding)

    def present(self, examples: Examples) -> Bool[Array, " examples"] | None:
        """Tells examples from padding, which is left out of every loss and score.

        Args:
          examples: as for `log_likelihood`.

        Returns:
          [examples] booleans, true for an example, or None (the default) if there is no padding.
        """
        return None
