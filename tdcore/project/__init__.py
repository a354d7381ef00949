"""The project file: every line of SQL, migrations, history and export."""
