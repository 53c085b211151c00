"""A lane at work: one traveller at a time, from the document to the door."""
