"""What a signal and a typology are, and finding them all. Each is declared once, in a file of its own."""
