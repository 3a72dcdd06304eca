"""The kinds of statement that a record's field can contradict: one file a kind."""
