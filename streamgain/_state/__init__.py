"""One state definition behind saving, copying and comparing."""
