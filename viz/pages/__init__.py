"""Each page turns a View and its run into panels. None of them knows Streamlit."""
