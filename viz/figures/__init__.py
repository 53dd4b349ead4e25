"""From a Trace to a Plotly figure. Nothing here knows of Streamlit."""
