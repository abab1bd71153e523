"""What each page shows, as plain values. One module a question, and no Streamlit."""
