"""An experiment and its data: uploading, correcting, the history, exporting and importing."""
