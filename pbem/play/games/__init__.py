"""Games as they are stored, with their terms, events, records and ratings. `referee` changes them."""
