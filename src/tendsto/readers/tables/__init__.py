"""Tables, read by a layout or by the names of their columns."""
