"""Finds the passages of the corpora that support or contradict each fact.

Indexing: `documents` reads a file, `passages` cuts it up, and `corpus` keeps a `passage_store` and an `index`.
Searching: `queries` turns a fact into a query, `wording` gives it the corpus's words, and `search` fetches candidate
passages. `choosing` picks those that `bearing` thinks on the point, and `chains` adds a case's first step. `reranking`
finds the deciding sentence, `support` and `polarity` grade it, and `snippets` decides how much text to show.
`library` is the entry point to both. `trails` records what a result read, and `changes` tells whether it still holds.
"""
