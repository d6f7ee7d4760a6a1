from l3_jax.strings.foreign import restore_foreign
from l3_jax.strings.learner import read_wording
from l3_jax.strings.tasks import Task
from l3_jax.strings.vocabulary import UNKNOWN, Vocabulary, tokenize

TASKS = [Task((("ab", "bb"), ("ca", "cb")), ("Change a to b, always",), "()(a)()@b")]


def test_tokenize():
    assert tokenize("Replace d=Y (twice).", "dy") == [
        "replace",
        "d",
        "=",
        "y",
        "(",
        "twice",
        ")",
        ".",
    ]
    assert tokenize("Turn A into a", "aA") == ["turn", "A", "into", "a"]
    assert tokenize("हिंदी में क", "क") == ["हिंदी", "में", "क"]


def test_words_and_descriptions_share_letter_ids():
    vocabulary = Vocabulary.of_tasks(TASKS)
    assert (vocabulary.letters, vocabulary.words) == (
        ("a", "b", "c"),
        (",", "always", "change", "to"),
    )
    assert vocabulary.encode_word("cab") == [4, 2, 3]
    assert vocabulary.encode_description("change c into a") == [7, 4, UNKNOWN, 2]


def test_round_trips():
    natural, regex = Vocabulary.of_tasks(TASKS), Vocabulary.of_tasks(TASKS, "regex")
    assert natural.decode_word([*natural.encode_word("cäb 🙂"), 0]) == "cäb 🙂"
    assert regex.decode_description(regex.encode_description("()(c)()@a")) == "()(c)()@a"
    every_id = list(range(1, len(natural.tokens)))
    assert natural.encode_description(natural.decode_description(every_id)) == every_id


def test_quoted_letters_are_spelt_out():
    found = read_wording("Change 'ab' to “cc” quickly", Vocabulary.of_tasks(TASKS))
    assert found == "Change a b to c c quickly"


def test_foreign_characters_return_to_their_places():
    letters = "abcdefghijklmnopqrstuvwxyz"
    assert restore_foreign("Don't", "oxnt", letters) == "Doxn't"
    assert restore_foreign("a-b-c", "xbc", letters) == "x-b-c"
    assert restore_foreign("1ab2", "", letters) == "12"
    assert restore_foreign("123", "noise", letters) == "123"
