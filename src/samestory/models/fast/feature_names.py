"""The features of a pair, by name, and where each stands in a row.

A row holds the features that the two articles share. Each article also has a view of the other;
the lower of the two views' values follow, then the higher, so order cannot matter. Those are the
networks' inputs. The clashes come last: they can only count against a pair.
"""

import numpy as np

from samestory.models.fast.facts import FACT_KINDS

COSINES = ("whole_cosine", "lead_cosine", "gist_cosine")
SHARED = (
    *COSINES,
    *("wording", "same_country", "other_country", "other_language"),
    *("other_script", "dated", "hours_apart", "title_letters", "title_letters_contained"),
    *(f"same_{kind}" for kind in FACT_KINDS),
)
CHANNELS = (
    *("terms", "heavy_terms", "lead_terms", "title_terms", "names", "lead_names"),
    *("places", "lead_places", "words", "lead_words", "numbers", "lead_numbers"),
    *("years", "weekdays", "rare_names", "rare_words"),
    *("translatable_names", "translatable_title_words"),
)
"""Ways to weigh an article's terms. Translatable ones have a spelling in the other's script."""
MEASURES = ("mass", "exact", "rough", "prominent")
"""A channel's weight, and the shares of it that the other article has exactly, has roughly, and
puts first."""
VIEW = (
    *(f"{channel}_{measure}" for channel in CHANNELS for measure in MEASURES),
    *("lost_in_translation", "shared_phrases", "early_matches", "title_words_missing"),
    *("title_matches", "word_matches", "rare_number_matches", "rare_name_matches"),
    *("title_names_missing", "rival_name", "place_missing", "name_missing"),
    *("words_out_of_reach", "length", "lead_in_other"),
    *("translatable_name_missing", "happening_missing", "roles_swapped", "terseness"),
)
INPUTS = (*SHARED, *(f"{bound}_{name}" for bound in ("lower", "higher") for name in VIEW))
CLASHES = (
    *FACT_KINDS,
    *("days", "weeks", "months", "country", "name", "happening", "roles", "faintness"),
)
FEATURES = (*INPUTS, *(f"{name}_clash" for name in CLASHES))

ROW = np.dtype([(name, np.float32) for name in FEATURES])
VIEW_ROW = np.dtype([(name, np.float32) for name in VIEW])
