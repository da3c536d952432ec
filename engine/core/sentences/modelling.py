"""Notes on datasets, tests, runs and exports."""

SENTENCES: dict[str, str] = {
    "score_explained": "{score.label}: {value}. {score.help}",
}
