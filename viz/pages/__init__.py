"""The Streamlit side: each page's controls, and the panels that it makes from a View and a run."""
