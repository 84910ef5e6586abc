"""One module for each source of figures. Each has a SECTION, which validate.py lists."""
