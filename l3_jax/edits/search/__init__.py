"""Finding the rules that fit some examples: candidate pieces, their graph, and the proposer."""
