"""Grammar from raw text, or from a treebank: a parser that imitates trees."""
