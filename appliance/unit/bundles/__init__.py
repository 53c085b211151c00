"""One signed file that takes a site's models, profiles, rules and trust store to its units."""
