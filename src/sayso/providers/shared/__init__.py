"""What several of the bundled adapters do alike. Like them, it uses only the kit."""
