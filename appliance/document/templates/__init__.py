"""Templates: keywords that know a type of document, and masks where its values lie."""
