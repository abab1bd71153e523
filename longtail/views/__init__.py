"""The pages as records, which the dashboard, the export and the lesson checker all read."""
