"""What the pages share: the shell, controls, data loading and progress. All Streamlit is here."""
