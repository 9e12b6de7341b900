"""The SQLite file: connections, the schema and migrations."""
