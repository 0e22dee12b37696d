"""The rules that make days out of rows, samples and sleeps, whatever their format."""
