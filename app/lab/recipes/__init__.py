"""From a treatment to what is weighed and pipetted."""
