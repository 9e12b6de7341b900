"""Links stories into storylines, and describes those."""
