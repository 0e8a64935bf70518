"""Models as they run. `training` makes them."""
