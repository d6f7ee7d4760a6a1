"""Which symbol each word stands for, learned from pairs of sentences and terms alone."""

from collections.abc import Collection, Sequence

import numpy as np

_ROUNDS = 10
_TINY = 1e-12
_LEAST_SHARE = 0.98  # of a word's sentences, whose terms must have its symbol
_LEAST_USE = 0.5  # the share of them in which it must be that word that accounts for the symbol


def learn_lexicon(pairs: Sequence[tuple[Collection[str], Collection[str]]]) -> dict[str, str]:
    """Aligns words with symbols by IBM Model 1 (Brown et al. 1993).

    Args:
      pairs: each sentence's words, and the symbols of its term.

    Returns:
      Each word's symbol. A function word, which only marks other words, gets "".
    """
    words = sorted({word for sentence, _ in pairs for word in sentence})
    symbols = sorted({symbol for _, term in pairs for symbol in term})
    word_ids, symbol_ids = ({name: n for n, name in enumerate(names)} for names in (words, symbols))
    by_pair = [
        (sorted({word_ids[word] for word in sentence}), sorted({symbol_ids[name] for name in term}))
        for sentence, term in pairs
    ]
    # A link is a word and a symbol that occur together. A slot is one symbol of one pair.
    slots = [(sentence, symbol) for sentence, term in by_pair for symbol in term]
    codes = [word * len(symbols) + symbol for sentence, symbol in slots for word in sentence]
    slot_of = np.repeat(np.arange(len(slots)), [len(sentence) for sentence, _ in slots])
    links, link_of, together = np.unique(codes, return_inverse=True, return_counts=True)
    link_words, link_symbols = np.divmod(links, len(symbols))
    sentences = np.bincount([word for sentence, _ in by_pair for word in sentence])[link_words]

    # Only steady links compete, or function words would share the commonest symbols among them.
    is_steady = together >= _LEAST_SHARE * sentences
    chances = is_steady.astype(float)  # of the symbol, given the word
    for _ in range(_ROUNDS):
        weights = chances[link_of]
        uses = np.bincount(link_of, weights / (np.bincount(slot_of, weights)[slot_of] + _TINY))
        chances = uses / (np.bincount(link_words, uses)[link_words] + _TINY)

    # Of symbols that a rare word explains equally well, take the one that fewest words claim.
    claims = np.flatnonzero(uses >= _LEAST_USE * sentences)
    rivals = np.bincount(link_symbols[claims])[link_symbols[claims]]
    lexicon = dict.fromkeys(words, "")
    for link in claims[np.argsort(chances[claims] / rivals, kind="stable")]:
        lexicon[words[link_words[link]]] = symbols[link_symbols[link]]

    # Words that always come together, as "what" and "?" may, split a symbol so that none claims
    # it. It goes to the one that is in the most of its pairs.
    unclaimed = np.flatnonzero(is_steady & ~np.isin(link_symbols, link_symbols[claims]))
    for link in unclaimed[np.argsort(-together[unclaimed], kind="stable")]:
        word, symbol = words[link_words[link]], symbols[link_symbols[link]]
        if not lexicon[word] and symbol not in lexicon.values():
            lexicon[word] = symbol
    return lexicon
