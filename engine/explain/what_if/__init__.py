"""Pictures that train a run's method again: with other settings, fewer rows or fewer inputs."""
