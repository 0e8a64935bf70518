"""Tables of sentences and intents: CSV, xlsx, Parquet, and records in JSON or YAML."""
