"""From tidy numbers to Plotly figures, in one theme that reads on light and on dark."""
