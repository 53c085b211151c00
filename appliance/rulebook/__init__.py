"""What a site keeps in its `rules` folder: packs of rules, and lists."""
