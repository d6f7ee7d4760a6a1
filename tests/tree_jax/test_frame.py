import jax
import numpy as np

from tree_jax import Frame

KEYS = jax.random.split(jax.random.key(0), 500)


def test_offsets_move_only_the_tuned_words_of_the_tuned_half():
    frame = Frame(3, 2, vector_size=1, tuned_words=2, tuned_by=("composer",))
    params = {"vectors": np.array([[0.0], [1], [2]]), "composer": {"embedding": np.ones((2, 1))}}
    for half, expected in ("composer", [2, 2]), ("parser", [1, 2]):
        assert frame.embed(params, half, np.array([1, 2]), None).ravel().tolist() == expected


def test_dropout_keeps_the_mean_and_word_dropout_shows_token_zero():
    params, tokens = {"parser": {"embedding": np.array([[-1.0], [3]])}}, np.ones((500, 8), int)
    for frame, dropped, kept in (
        (Frame(2, 2, dropout=0.25), 0, 4),
        (Frame(2, 2, word_dropout=0.25), -1, 3),
    ):
        found = np.asarray(frame.embed(params, "parser", tokens, KEYS))
        assert set(found.ravel()) == {dropped, kept}
        assert abs((found == dropped).mean() - 0.25) < 0.03


def test_a_pair_gives_the_head_both_vectors_their_distance_and_their_product():
    params = {"composer": {"head": {"kernel": np.eye(4), "bias": np.zeros(4)}}}
    logits, _ = Frame(2, 4, texts=2).classify(params, np.array([[[2.0], [5.0]]]), None)
    assert logits.tolist() == [[2, 5, 3, 10]]


def test_batch_norm_learns_its_statistics_only_in_training():
    frame, vectors = Frame(2, 2, head_width=3, batch_norm=True), np.array([[1.0], [3.0]])
    params = frame.complete({"composer": {}}, 1, KEYS[0])
    learned = frame.classify(params, vectors, KEYS[:2])[1]["statistics"]
    np.testing.assert_allclose(learned["features_norm"]["mean"], [0.1 * 2], rtol=1e-5)
    assert frame.classify(params, vectors, None)[1] == {}


def test_the_authors_output_layer_starts_uniform():
    params = Frame(2, 50, head_width=50, output_bound=0.005).complete({"composer": {}}, 1, KEYS[0])
    kernel = np.asarray(params["composer"]["head"]["output"]["kernel"])
    assert abs(kernel).max() <= 0.005 and abs(kernel.std() - 0.005 / 3**0.5) < 1e-4
