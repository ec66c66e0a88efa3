"""The networks: what each one is, where its weights come from, and how it runs."""
