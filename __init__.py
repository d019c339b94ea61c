"""`openenv push` takes only a folder that has this file. The package itself is `envcore`."""
