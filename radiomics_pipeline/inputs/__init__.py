"""What users bring: tables, folders, study files and parameter files."""
