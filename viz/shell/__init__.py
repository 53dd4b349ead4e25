"""The Streamlit side: the bar above every page, dialogs, and each visitor's state."""
