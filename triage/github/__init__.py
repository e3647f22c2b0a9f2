"""Reading from GitHub: the client, its limits, and issues with their history."""
