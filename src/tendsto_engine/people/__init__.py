"""What is known of a person: taking it in, giving it back and erasing it."""
