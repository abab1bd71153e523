"""The baseline page: one slider and one chart, with Streamlit's default settings."""

import plotly.graph_objects as go
import streamlit as st

st.title("One slider")
ratio = st.sidebar.select_slider("Imbalance ratio", (1, 2, 5, 10, 20, 50, 100, 200, 500))
st.plotly_chart(go.Figure(go.Bar(y=[ratio ** (-index / 11) for index in range(12)])))
