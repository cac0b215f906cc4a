"""Results as Plotly figures. They are plain dicts, since building them with Plotly's classes is far slower."""
