"""Giving raw sentences the trees that the teacher reads off an encoder's attention."""

from collections.abc import Sequence

from ml_collections import ConfigDict

from launch.pretrained.encoder import Encoder, Passage
from launch.runtime.errors import UserError
from launch.tasks.grammar.data import Corpus
from launch.tasks.text.features import attention_of
from tree_jax.tasks.text.grammar import Bracketed
from tree_jax.tasks.text.teacher import Teacher


def within_window(corpus: Corpus, encoder: Encoder) -> Corpus:
    """Without the sentences that `taught` would refuse, such as long strings of signs."""
    train, val = (
        [sentence for sentence in split if encoder.reads_at_once(_passage(encoder, sentence))]
        for split in (corpus.train, corpus.val)
    )
    too_long = f"have over {encoder.sizes.window} of the encoder's pieces"
    if not train or not val:
        raise UserError(f"all the sentences to train on, or to validate on, {too_long}")
    left_out = len(corpus.train) + len(corpus.val) - len(train) - len(val)
    notes = [f"left out {left_out} sentences that {too_long}"] if left_out else []
    return corpus._replace(train=train, val=val, notes=corpus.notes + notes)


def choose_heads(train: Sequence[Bracketed], encoder: Encoder, settings: ConfigDict) -> list[int]:
    """Those of the encoder that the teacher listens to. `settings` is the config's `teacher`."""
    sentences = train[: settings.choice_size]
    attentions = encoder.attention([_passage(encoder, sentence) for sentence in sentences])
    masks = [sentence.is_word for sentence in sentences]
    return Teacher(settings.right_weight).choose_heads(masks, attentions, settings.heads)


def taught(
    sentences: Sequence[Bracketed], encoder: Encoder, settings: ConfigDict, heads: Sequence[int]
) -> list[Bracketed]:
    """The sentences with the teacher's spans in place of their own, which it never sees."""
    passages = [_passage(encoder, sentence) for sentence in sentences]
    teacher = Teacher(settings.right_weight)
    if not all(map(encoder.reads_at_once, passages)):
        raise UserError(f"the teacher reads no sentence of over {encoder.sizes.window} pieces")
    return [
        sentence._replace(spans=frozenset(teacher.spans(sentence.is_word, attention)))
        for sentence, attention in zip(
            sentences, attention_of(encoder, passages, heads), strict=True
        )
    ]


def _passage(encoder: Encoder, sentence: Bracketed) -> Passage:
    return (encoder.runs_of(sentence.tokens),)
