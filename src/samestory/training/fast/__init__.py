"""The recipe of the fast model: a lexicon from a pretrained encoder, then a head."""
