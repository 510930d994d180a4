"""The field's usual table of label rankers."""
