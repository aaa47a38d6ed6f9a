"""Pages and plots for looking at results."""
