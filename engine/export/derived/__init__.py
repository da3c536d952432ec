"""The edits that both exports of a model repeat."""
