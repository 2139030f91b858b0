"""Images: their views, masks, encoders, nuisances and examples."""
