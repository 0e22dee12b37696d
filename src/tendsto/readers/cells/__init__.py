"""What a cell says: a name, a date, a number, a unit."""
