"""Building and scoring a checkpoint. The app never imports this."""
